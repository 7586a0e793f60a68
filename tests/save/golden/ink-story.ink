// The story of the saves that inkjs 2.4.0 wrote, with two named flows. Neither it nor they may change.
LIST Tools = (rope), lamp
VAR depth = 0
-> camp
=== camp
~ Tools += lamp
* [Rest] -> camp
* [Descend] -> shaft(depth) ->
  Back at {depth} with {Tools}, {TURNS_SINCE(-> camp)} turns on.
  -> END
=== shaft(ref metres)
~ metres += 10
<- echo
+ [Climb]
  ~ metres--
  ->->
=== echo
A drip. #sound
~ temp heard = 1 + count()
Heard {heard}.
-> DONE
=== function count
One.
Two.
~ return 2
