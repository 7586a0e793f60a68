// Troupe's standard include: `INCLUDE troupe.ink` finds this text when the story has no such file.
