VAR gold = 10
-> forge

=== forge ===
The smith looks up from her anvil.
- (menu)
* [Ask about the pass] "Wolves," she says. "Don't go unarmed."
+ {gold >= 6} [Buy a sword]
    ~ gold -= 6
    She hands you a sword. You have {gold} gold left.
+ [Leave] -> END
- -> menu
