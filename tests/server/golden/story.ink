// The story that wrote schema-1.sql. Neither may change.
INCLUDE troupe.ink
EXTERNAL timer_start(seconds)
EXTERNAL is_valid(handle)
#@world
VAR bell = false
#@world
VAR guests = 0
VAR coins = 5
~ temp glass = timer_start(2000000000)
~ coins--
~ guests++
* [Wait]
  -> wait_until(-> rung) ->
  The bell rings.
* [Ring]
  ~ bell = true
- You are one of {guests}, have {coins} coins, and the glass is {is_valid(glass): whole|broken}.
-> END

=== function rung
~ return bell
