INCLUDE troupe.ink
EXTERNAL timer_start(seconds)

#@world
VAR pies = 2
#@world
VAR bell_rung = false
#@world
VAR guests = 0
VAR coins = 5

~ guests++
Rain follows you into the Drowned Lantern. # scene: inn
-> common_room

=== common_room
{pies > 0: The landlady nods at the counter, where {pies > 1: two pies are|the last pie is} cooling.|The counter is bare but for crumbs.}
+ {pies > 0} [Buy a pie]
    ~ pies--
    ~ coins -= 2
    It is eel, and better than it sounds.
+ [Put the kettle on]
    -> kettle(90) ->
+ {not bell_rung} [Doze until the ferry bell]
    You find a corner by the fire.
    -> wait_until(-> ferry_is_in) ->
    The bell wakes you.
+ {not bell_rung} [Ring the ferry bell]
    ~ bell_rung = true
    The sound rolls out over the water.
- -> common_room

=== kettle(seconds)
~ temp boiling = timer_start(seconds)
You hang the kettle over the fire.
-> wait_for_timer(boiling) ->
The kettle sings.
->->

=== nap(seconds)
- (again)
-> kettle(seconds) ->
{again < 3: -> again}
-> END

=== function ferry_is_in
~ return bell_rung

=== function price(count)
~ return count * 2
