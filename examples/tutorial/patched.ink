EXTERNAL play_sound(name)
EXTERNAL forge_sword()
EXTERNAL sharpen(sword)
EXTERNAL edge_of(sword)

VAR iron = 1
#@local
#@was(gold)
VAR coins = 10
#@local
VAR sword = 0
-> forge

=== forge ===
The smith looks up from her anvil.
- (menu)
+ [Count your coins] You have {coins}.
* [Ask about the mountain pass] "Wolves," she says. "Don't go unarmed."
+ {iron > 0 and coins >= 6} [Buy a sword]
    ~ iron--
    ~ coins -= 6
    ~ sword = forge_sword()
    ~ play_sound("anvil")
    She hands you a sword. You have {coins} coins left.
+ {sword} [Use the grindstone]
    ~ sharpen(sword)
    Your sword's edge is now {edge_of(sword)}.
+ [Leave] -> END
- -> menu
