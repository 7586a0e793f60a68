EXTERNAL play_sound(name)
EXTERNAL forge_sword()
EXTERNAL sharpen(sword)
EXTERNAL edge_of(sword)

VAR iron = 1
#@local
VAR gold = 10
#@local
VAR sword = 0
-> forge

=== forge ===
The smith looks up from her anvil.
- (menu)
* [Ask about the pass] "Wolves," she says. "Don't go unarmed."
+ {iron > 0 and gold >= 6} [Buy a sword]
    ~ iron--
    ~ gold -= 6
    ~ sword = forge_sword()
    ~ play_sound("anvil")
    She hands you a sword. You have {gold} gold left.
+ {sword} [Use the grindstone]
    ~ sharpen(sword)
    Your sword's edge is now {edge_of(sword)}.
+ [Leave] -> END
- -> menu
