{nothing() + 1}
=== function nothing
~ return

// error: '+' was given the result of a function that returned nothing; add '~ return' with a value to it
