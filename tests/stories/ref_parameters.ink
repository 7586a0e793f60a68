VAR gold = 1
~ temp silver = 10
~ swap(gold, silver)
~ twice(silver)
{gold} {silver}
-> spend(gold) ->
{gold}
-> END
=== function swap(ref a, ref b)
~ temp held = a
~ a = b
~ b = held
=== function twice(ref n)
~ bump(n)
~ bump(n)
=== function bump(ref n)
~ n++
=== spend(ref purse)
~ purse -= 3
->->

// expect: 10 3
// expect: 7
// end
