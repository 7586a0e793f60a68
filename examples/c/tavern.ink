EXTERNAL find_npc(name)
EXTERNAL npc_name(npc)
EXTERNAL wound(npc, points)
VAR host = 0

~ host = find_npc("Maud")
-> tavern

=== tavern ===
{npc_name(host)} pours the ale.
+ [Start a brawl]
    ~ wound(host, 6)
    -> tavern
+ [Leave] -> END
