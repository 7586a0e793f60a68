// The villagers of ticks.cpp. Each turn reads the world, changes the villager, says a line or two and
// offers three choices. Only the first choice writes to the world.

INCLUDE troupe.ink

VAR loaves = 1000000000
VAR takings = 0
VAR price = 2
VAR dragon_awake = false
#@local
VAR coins = 20
#@local
VAR hunger = 0

=== villager ===
~ hunger++
{hunger > 5: My stomach growls.|{~A fine day.|Clouds over the hill.|The mill is turning.}}
+ {loaves > 0} [Buy bread]
    ~ loaves--
    ~ takings += price
    ~ coins -= price
    ~ hunger = 0
    I buy a loaf, and have {coins} coins left.
+ [Work]
    ~ coins += RANDOM(1, 3)
    {&I hoe the beans.|I mend a fence.|I carry water.}
+ [Gossip]
    They say that bread costs {price} coins now.
- -> villager

=== sleeper ===
-> wait_until(-> dragon_has_woken) ->
Who goes there?
-> END

=== function dragon_has_woken() ===
~ return dragon_awake
