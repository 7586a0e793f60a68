VAR gender = "female"
VAR coins = 3
VAR goods = "apples"
LIST pack = (rope), (lantern), map

- (gate)
// She is bored, not rude.
{Halt!|You again.} The toll is {toll()} {toll() == 1:coin|coins}. #speaker: Keeper #line: keeper_toll
* {coins >= toll()} Pay[.] her, and walk on.
  ~ coins -= toll()
  You have {coins} {coins == 1:coin|coins} left, and your {goods}.
* [Open your pack] -> search
+ Turn back.
  You are tired, <>
  and the road home is long.
- -> END

= search
You show her: {pack}.
Honest traveller! I will take less. #speaker: Keeper
-> gate

=== function toll()
~ return 2 - search
