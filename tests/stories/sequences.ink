~ temp i = 0
- (again)
{a|b|c} {&x|y} {!one|two} {|second|}.
~ i++
{i < 4: -> again}

// expect: a x one .
// expect: b y two second.
// expect: c x .
// expect: c y .
// end
