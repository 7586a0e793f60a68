EXTERNAL find_npc(name)
EXTERNAL npc_name(npc)
EXTERNAL wound(npc, points)
EXTERNAL is_valid(handle)
VAR host = 0

=== tavern ===
~ host = find_npc("Maud")
{npc_name(host)} pours the ale.
+ [Start a brawl]
    ~ wound(host, 10)
    {is_valid(host): She ducks.|The bar is kept by {npc_name(host)} now.}
- -> DONE
