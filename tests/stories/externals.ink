EXTERNAL roll(sides)
The fallback gives {roll(6)}.
=== function roll(sides)
~ return sides - 1

// expect: The fallback gives 5.
// end
