VAR name = "Ann"
{name + " " + 1} {1.5 + name} {name == "Ann"} {name != "Ann"} {name ? "nn"} {name !? "x"} {"1" == 1}
~ temp made = "{name} has {1 + 1} {true:cats|dogs}"
{made}.
~ temp spaced = "a {""} {""} b"
{spaced} {spaced == "a   b"}

// expect: Ann 1 1.5Ann true false true true true
// expect: Ann has 2 cats.
// expect: a b true
// end
