VAR n = 2
- (top)
* Start [only in the choice] only after.
* [Hidden] Shown.
+ "{n} coins[."]," I said. # after
+ Both # start [inside # offered] end # picked
- -> top

// choice: Start only in the choice
// choice: Hidden
// choice: "2 coins."
// choice: Both inside # start # offered
// pick: 1
// expect: Start only after.
// choice: Hidden
// choice: "2 coins."
// choice: Both inside # start # offered
// pick: 2
// expect: "2 coins," I said. # after
// choice: Hidden
// choice: "2 coins."
// choice: Both inside # start # offered
// pick: 1
// expect: Shown.
// choice: "2 coins."
// choice: Both inside # start # offered
