~ temp i = 0
- (again)
{~a|b|c|d} {shuffle once:
- p
- q
} <> {shuffle stopping:
- x
- y
- last
}
~ i++
{i < 6: -> again}

// expect: d
// expect: p y
// expect: a
// expect: q x
// expect: c last
// expect: b last
// expect: d last
// expect: c last
// end
