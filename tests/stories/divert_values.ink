VAR next = -> second
{next == -> second} {next == -> third}
-> through(-> double, -> aside)
=== through(-> f, -> tunnel)
{f(4)}
-> tunnel ->
-> next
=== aside
Aside.
->->
=== second
Second.
-> third("an argument")
=== third(what)
Third, with {what}.
-> END
=== function double(n)
~ return n * 2

// expect: true false
// expect: 8
// expect: Aside.
// expect: Second.
// expect: Third, with an argument.
// end
