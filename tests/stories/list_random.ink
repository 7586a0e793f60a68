LIST letters = a, b, c, d, e
VAR bag = ()
~ bag += e
~ bag += a
~ bag += c
The order added decides: {LIST_RANDOM(bag)} {LIST_RANDOM(bag)} {LIST_RANDOM(bag)} {LIST_RANDOM(bag)}.
{LIST_RANDOM(LIST_ALL(letters))} {LIST_RANDOM(())}.

// expect: The order added decides: e c c e.
// expect: c .
// end
