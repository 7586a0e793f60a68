{factorial(5)} and {greet("Ann")}, inline.
~ greet("Bob")
~ temp caught = "{greet("Cy")}!"
{caught}
{lines()} Trimmed.
=== function factorial(n)
{n <= 1:
  ~ return 1
}
~ return n * factorial(n - 1)
=== function greet(who)
Hello {who}
=== function lines
First.
Second.

// expect: 120 and Hello Ann, inline.
// expect: Hello Bob
// expect: Hello Cy!
// expect: First.
// expect: Second. Trimmed.
// end
