- (top)
* (first) Once.
* {first} Unlocked.
+ {top < 5} {true} Sticky {top}.
+ -> out
- Gathered with {CHOICE_COUNT()} choices.
-> top
=== out
Fell through on turn {TURNS()}.
-> END

// choice: Once.
// choice: Sticky 1.
// pick: 1
// expect: Once.
// expect: Gathered with 0 choices.
// choice: Unlocked.
// choice: Sticky 2.
// pick: 1
// expect: Unlocked.
// expect: Gathered with 0 choices.
// choice: Sticky 3.
// pick: 1
// expect: Sticky 3.
// expect: Gathered with 0 choices.
// choice: Sticky 4.
// pick: 1
// expect: Sticky 4.
// expect: Gathered with 0 choices.
// expect: Fell through on turn 4.
// end
