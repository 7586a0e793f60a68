// The story of game_loop.cpp.

INCLUDE troupe.ink

EXTERNAL open_door(name)
EXTERNAL timer_start(seconds)

VAR alarm = false
VAR loaves = 1

-> DONE

=== porter ===
~ open_door("gate")
Come in.
-> END

=== baker ===
~ temp oven = timer_start(60)
-> wait_for_timer(oven) ->
The bread is done.
-> wait_until(-> alarm_raised) ->
Save the bread!
-> END

=== function alarm_raised() ===
~ return alarm

=== guard ===
To arms!
-> DONE

=== shopper ===
+ {loaves > 0} [Buy a loaf]
    ~ loaves--
    Mine!
+ [Leave]
- -> END
