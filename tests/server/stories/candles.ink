// Timers pass between flows through a shared sconce. `snuffed` counts reachable ones found dead, so it stays 0.
// Once every flow has ended, only the candle in the sconce is alive.
EXTERNAL timer_start(seconds)
EXTERNAL is_valid(handle)
#@world
VAR sconce = 0
#@world
VAR snuffed = 0
-> light

=== light
~ temp held = timer_start(3600)
A candle is lit.
+ [Trade it for the one in the sconce]
    ~ temp other = sconce
    ~ sconce = held
    ~ held = other
+ [Hold on to it]
-
The wax runs.
+ [Look]
-
{ held != 0:
    { not is_valid(held):
        ~ snuffed++
    }
}
-> END
