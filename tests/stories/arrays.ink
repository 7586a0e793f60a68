INCLUDE troupe.ink
~ temp a = troupe_push(troupe_push(troupe_array(), "x"), 2.5)
~ temp b = troupe_set(a, 0, "changed")
{a} {b} {troupe_length(a)} {troupe_keys(a)}
{troupe_get(a, 1)} {troupe_get(a, 2)} {troupe_get(a, -1)} {troupe_has(a, 1)} {troupe_has(a, 2)}
{troupe_remove(a, 0)} {troupe_remove(a, 9)} {troupe_set(a, 2, a)}
{a == b} {a == troupe_set(b, 0, "x")} {a == 0} {a: full} {troupe_array(): full|empty}
{troupe_set(a, 3, 0)}

// expect: [x, 2.5] [changed, 2.5] 2 [0, 1]
// expect: 2.5 null null true false
// expect: [2.5] [x, 2.5] [x, 2.5, [x, 2.5]]
// expect: false true false full empty
// error: troupe_set was given index 3 of an array of 2
