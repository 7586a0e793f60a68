// Travellers share one ferry ticket, and a guard sleeps until somebody tries to sneak past.
INCLUDE troupe.ink
EXTERNAL roll(sides)
EXTERNAL timer_start(seconds)
VAR tickets = 1
VAR alarm = false

=== traveller
The ferryman holds out his hand.
+ {tickets > 0} [Buy the last ticket]
  ~ tickets--
  -> crossing
+ [Sneak aboard]
  {roll(6) > 3: -> crossing}
  ~ alarm = true
  A plank creaks.
  -> END

=== crossing
The ferry pulls away.
-> wait_for_timer(timer_start(600)) ->
You reach the far bank.
-> END

=== guard
-> wait_until(-> alarm_raised) ->
"Who goes there?"
-> END

=== function alarm_raised
~ return alarm
