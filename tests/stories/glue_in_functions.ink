Before
~ joins_nothing()
after.
Before
~ joins()
after.
-> END
=== function joins_nothing
<> {false:never}
=== function joins
<> joined

// expect: Beforeafter.
// expect: Before joined
// expect: after.
// end
