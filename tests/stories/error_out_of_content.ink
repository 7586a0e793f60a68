-> top
=== top
* [Only once] -> top

// choice: Only once
// pick: 1
// error: the story ran out of content; add '-> DONE', '-> END', a divert or a fallback choice
