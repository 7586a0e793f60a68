// Travellers reach a river that has no bridge. Each one is a flow, and all of them share the crossing.
CONST SPAN = 600
CONST FARE = 2

VAR planks = 0
VAR ferry_takings = 0
VAR crossed = 0
VAR drenched = 0
VAR finished_by = ""

#@local
VAR name = "A traveller"
#@local
VAR coins = 3

-> bank

=== bank ===
{planks >= SPAN: -> bridge}
{name} stands on the bank. The bridge has {planks} of its {SPAN} planks.
+ {planks < SPAN} [Lay a plank]
    ~ planks++
    {~The mallet rings.|The plank fits at the second try.|A heron watches the work.}
    {planks == SPAN:
        ~ finished_by = name
        It is the last one.
    }
    -> bank
+ {coins >= FARE} [Pay the ferry]
    ~ coins -= FARE
    ~ ferry_takings += FARE
    The ferrywoman bites the coins before she pushes off.
    -> far_side
+ [Wade]
    {RANDOM(1, 3) == 1:
        ~ drenched++
        The river is deeper than it looks.
        -> bank
    }
    The water only reaches the knee.
    -> far_side

=== bridge ===
{name} walks over the bridge that {finished_by} finished.
-> far_side

=== far_side ===
~ crossed++
-> END
