// Many traders share floats, a list and the random numbers, so any difference spreads to all that follows.
LIST Wares = thé, café, 絹, sel
VAR price = 1.1
VAR rate = 1.00001
VAR tiny = 0.000000000000000000000000000000000000000001
VAR zero = 0.0
VAR broken = 0.0
VAR stock = ()
~ temp purse = RANDOM(1, 100000) / 7.0
- (stall)
~ price = (price * 1.37 + purse * 0.001 - 0.3) % 977.7 + 1.0
~ rate = 1.0 + RANDOM(1, 999) / 10000000.0
~ broken = zero / zero
{~Ça va?|Grüß Gott.|こんにちは。} {price} {purse * price + rate} {POW(rate, RANDOM(-400000, 400000))} {POW(price, rate * 3)}
{tiny * price} {POW(price, 11)} {INT(price * 10000000)} {INT(broken)} {FLOOR(-price)} {MIN(broken, price)} {-1 / zero}
+ [Buy]
  ~ stock += LIST_RANDOM(LIST_ALL(Wares))
  ~ purse -= price / 3
+ {stock} [Sell {LIST_MAX(stock)}]
  ~ stock -= LIST_RANDOM(stock)
  ~ purse = purse * rate + POW(price, 0.5)
+ [Wait] {stock}
- -> stall
