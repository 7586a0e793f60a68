INCLUDE troupe.ink
EXTERNAL forge(name)
EXTERNAL melt(blade)
EXTERNAL hone(blade)
EXTERNAL edge(blade)
EXTERNAL sound(what)
EXTERNAL ask(what)
VAR gold = 1
VAR rack = 0
VAR dawn = false
#@local
VAR mood = 0
#@local
VAR hand = 0

=== smithy
{gold} gold, mood {mood}, luck {RANDOM(1, 1000)}. #till
+ {gold > 0} [Forge]
  ~ gold--
  ~ hand = forge("blade {smithy}")
  ~ sound(hand)
  Forged.
+ [Work]
  ~ gold = 1 - MIN(gold, 1)
  ~ mood++
  Worked.
  And rested.
+ [Swap]
  ~ temp held = hand
  ~ hand = rack
  ~ rack = held
+ [Hone]
  ~ hone(hand)
  Edge {edge(hand)}.
+ [Melt]
  ~ melt(hand)
  Edge {edge(hand)}.
+ [Ask] The answer is {ask(hand)}.
+ [Sleep] -> wait_until(-> is_dawn) ->
+ [Slip]
  ~ gold++
  ~ sound("crash")
+ [Leave]
  ~ hand = 0
  -> END
- -> smithy

=== function is_dawn
~ return dawn

=== function tip(amount)
~ gold += amount
~ mood += amount
~ sound("coin")
Thanks.
~ return 10 / amount

=== aside(stay)
A word.
{stay == 0: ->->}
+ [Tip]
    ~ gold--
+ [Nod]
- ->->
