// What the clients of faults.py play. Traders move bales between two quays, watchers pass timers through a shared shelf,
// and nappers sleep on timers. `broken` and `lost` must stay 0.
INCLUDE troupe.ink
EXTERNAL timer_start(seconds)
EXTERNAL is_valid(handle)
#@world
VAR north = 500
#@world
VAR south = 500
#@world
VAR trades = 0
#@world
VAR broken = 0
#@world
VAR shelf = 0
#@world
VAR lost = 0
#@world
VAR wakings = 0
#@world
VAR gifts = 0
#@world
VAR tips = 0
-> quay

=== quay
{ north + south != 1000 or north < 0 or south < 0:
    ~ broken++
}
After trade {trades}, the quays hold {north} and {south} bales.
+ [Ship north]
    ~ ship(south, north)
+ [Ship south]
    ~ ship(north, south)
-
~ trades++
-> quay

=== function ship(ref source, ref target)
~ temp bales = MIN(source, 70)
~ source -= bales
~ target += bales

=== watch
~ temp glass = timer_start(86400)
The glass is turned.
+ [Swap it for the one on the shelf]
    ~ temp theirs = shelf
    ~ shelf = glass
    ~ glass = theirs
+ [Keep it]
-
The sand runs.
+ [Look]
-
{ glass != 0:
    { not is_valid(glass):
        ~ lost++
    }
}
-> END

=== nap(seconds)
~ temp alarm = timer_start(seconds)
-> wait_for_timer(alarm) ->
~ wakings++
Awake.
-> END

=== function give
~ gifts++
~ return gifts

=== function tip
~ tips++
~ return tips
