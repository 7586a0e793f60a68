One <>
two
<> three.
Across a divert <>
-> next
=== next
and on.
Ends here.
~ temp unseen = 1
<> No, here.
<>
<> Twice.
-> END

// expect: One two three.
// expect: Across a divert and on.
// expect: Ends here. No, here. Twice.
// end
