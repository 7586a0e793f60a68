// Every kind of wait, with values that a request can set. The server's fuzzer plays it.
INCLUDE troupe.ink
EXTERNAL timer_start(seconds)
EXTERNAL clang(what)
EXTERNAL order(what)
LIST Wares = rope, (lamp), sword
#@world
VAR gold = 3
#@world
VAR open = false
VAR bag = ()
-> shop

=== shop
You have {gold} and {bag}. # counter
+ [Forge] -> forge
+ {gold != 0} [Sell] -> sell(bag)
+ [Nap] -> nap
* [Leave] -> END

=== sell(what)
~ gold = what
~ clang(what)
-> shop

=== forge
~ bag = order(gold)
-> shop

=== nap
~ temp glass = timer_start(3600)
-> wait_until(-> is_open) ->
~ gold = glass
-> shop

=== function is_open
~ return open

=== function echo(value)
It is {value}.
~ return value
