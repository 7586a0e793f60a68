INCLUDE troupe.ink
~ temp add_two = troupe_bind(-> add, 2)
{add_two} {troupe_call(troupe_bind(add_two, 3))} {troupe_call(troupe_bind(add_two, 40))} {troupe_call(-> hello)}
{add_two == troupe_bind(-> add, 2)} {add_two == troupe_bind(-> add, 1)}
{troupe_call(add_two)}
=== function add(a, b)
~ return a + b
=== function hello
hello

// expect: add(2) 5 42 hello
// expect: true false
// error: 'add' takes 2 arguments, and 1 are bound; give each with troupe_bind
