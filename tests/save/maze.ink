// Rests between lines, in tunnels, threads, functions, tags and shared choice text, and part way through sums.
EXTERNAL ask(n)
VAR total = 0
VAR way = -> side
- (top)
~ temp mine = RANDOM(1, 9)
<- side(mine)
Sum {mine + talk(mine) * 2} of {&one|two|three}. #t{ask(1)}
-> deep(2, total) ->
+ Shared {total} text[.] goes on {talk(1)}
+ {total > 3} [Rich #gold] <>-> way(1)
* [Once]
- {~Hot|Cold|Mild} <>
glued.
-> top
=== side(n)
Aside {n}.
Another.
+ [Side {n}] -> top
=== deep(n, ref sum)
~ sum += ask(n)
Down {n}.
{n > 0: -> deep(n - 1, sum) ->}
Up {n}, {ask(n)} <>
~ temp late = ask(0)
and {late}.
->->
=== function talk(n)
First {n}.
Second {ask(n)}.
~ return n
