INCLUDE troupe.ink
VAR bag = 0
{troupe_length(bag)} {troupe_get(bag, "any")} {troupe_push(bag, 1)}
~ bag = troupe_set(bag, "pear", 2)
~ bag = troupe_set(bag, 10, "ten")
~ bag = troupe_set(bag, "apple", troupe_map())
~ temp before = bag
~ bag = troupe_remove(troupe_set(bag, "pear", 3), 10)
{before} {bag} {troupe_keys(before)} {troupe_has(bag, 10)}
{troupe_get(bag, 1.5)}

// expect: 0 null [1]
// expect: {10: ten, apple: {}, pear: 2} {apple: {}, pear: 3} [10, apple, pear] false
// error: troupe_get takes an int or a string as a key, and was given a float
