VAR x = 2
{x > 1: big|small} {x > 5: big}.
{ x:
- 1: one
- 2: two
- else: many
}
{
- x < 0: negative
- x < 5: low
- else: high
}
{ "b":
- "a": first
- "b": second
}

// expect: big .
// expect: two
// expect: low
// expect: second
// end
