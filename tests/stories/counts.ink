-> hall
=== hall
Hall {hall}, door {hall.door}, since {TURNS_SINCE(-> hall.door)}, read {READ_COUNT(-> hall)}.
+ {not door} [Open] -> door
+ [Leave] -> yard
= door
Door {door} in hall {hall}.
-> hall
=== yard
Yard on turn {TURNS()}.
-> hall

// expect: Hall 1, door 0, since -1, read 1.
// choice: Open
// choice: Leave
// pick: 1
// expect: Door 1 in hall 1.
// expect: Hall 1, door 1, since 0, read 1.
// choice: Leave
// pick: 1
// expect: Yard on turn 2.
// expect: Hall 2, door 1, since 1, read 2.
// choice: Leave
// pick: 1
// expect: Yard on turn 3.
// expect: Hall 3, door 1, since 2, read 3.
// choice: Leave
