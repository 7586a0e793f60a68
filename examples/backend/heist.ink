// A party breaks into a vault. Each player is a flow, and the party is their world.
EXTERNAL charge(item, cents)

#@world
VAR bars = 2
VAR name = "Stranger"
VAR has_drill = false
VAR loot = 0

{name} joins the crew.
-> cellar

=== cellar
The vault is silent. Gold bars inside: {bars}.
+ {not has_drill} [Buy a drill for $1.99]
    ~ has_drill = charge("drill", 199)
    {has_drill: The drill is yours.|Your card is declined.}
+ {has_drill and bars > 0} [Drill the valt]
    ~ bars--
    ~ loot++
    You lift out a bar.
+ [Keep watch]
    Nobody comes.
- -> cellar
