// Three kinds of flow for one world: `table` writes it, `light` passes handles through it, and `doze` wakes by itself.
INCLUDE troupe.ink
INCLUDE barter.ink
INCLUDE candles.ink
#@world
VAR wakings = 0

=== doze
- (again) -> wait_for_timer(timer_start(0.03)) ->
~ wakings++
{again < 3: -> again}
-> END
