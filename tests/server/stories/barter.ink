// Every turn moves coins between two purses that all flows share.
// `left + right` stays 100, and `deals` counts the choices taken in the world, as `mine` does in one flow.
#@world
VAR left = 50
#@world
VAR right = 50
#@world
VAR deals = 0
#@local
VAR mine = 0
-> table

=== table
After {mine} of my deals and {deals} in all, the purses hold {left} and {right}.
+ [Push left]
    ~ move(right, left)
+ [Push right]
    ~ move(left, right)
-
~ deals++
~ mine++
-> table

=== function move(ref from, ref to)
~ temp coins = MIN(from, 7)
~ from -= coins
~ to += coins
