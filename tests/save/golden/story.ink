// The story of the golden saves. They must go on loading, so neither it nor they may change.
#@module(harbour)
INCLUDE troupe.ink
EXTERNAL timer_start(seconds)
EXTERNAL timer_left(timer)
EXTERNAL haggle(offer)
LIST Cargo = silk, (tea), rum
VAR tide = 0
VAR clock = 0
#@local
VAR purse = 2.5
#@local
VAR bag = 0
#@local
VAR home = -> quay

=== quay
~ tide++
{The fog lifts.|The gulls cry.|All is quiet.} #weather
<- notices
* [Load rum]
  ~ Cargo += rum
  ~ clock = timer_start(60)
  ~ bag = troupe_set(troupe_map(), "alarm", troupe_push(troupe_array(), clock))
  -> quay
+ [Trade] -> stall(purse) -> quay

=== notices
* [Read the notice #paper] Last at the quay {TURNS_SINCE(-> quay)} turns ago. -> home

=== stall(ref coins)
~ temp asked = 4
The trader waits.
She says {price(asked) + 1}.
~ coins += 1
->->

=== function price(asked)
~ return asked + haggle(asked)
