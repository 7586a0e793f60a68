INCLUDE troupe.ink
~ temp ann = troupe_set(troupe_set(troupe_record("Npc"), "name", "Ann"), "age", 30)
{ann} {troupe_get(ann, "name")} {troupe_keys(ann)}
{troupe_record("Npc") == troupe_record("Npc")} {troupe_record("Npc") == troupe_record("Pet")}
{troupe_push(ann, 1)}

// expect: Npc {age: 30, name: Ann} Ann [age, name]
// expect: true false
// error: troupe_push adds to an array; use troupe_set with a key
