INCLUDE troupe.ink
EXTERNAL timer_start(seconds)
EXTERNAL mint()
EXTERNAL polish(coin)
EXTERNAL shine(coin)
EXTERNAL tally(n)
EXTERNAL later(v)
LIST wares = (bread), ale, cheese
VAR purse = 1000
VAR till = 0
VAR trades = 0
VAR lost = 0
VAR sign = "open"
VAR display = 0
VAR tray = 0

// The purse and the till always add up to 1000 between steps.
=== trade
~ temp price = tally(purse % 3 - 1)
~ purse -= price
~ display = mint()
~ tray = troupe_set(troupe_map(), "coin", display)
~ polish(display)
~ till += price
~ trades++
~ sign = "sale {trades}"
~ wares = LIST_INVERT(wares)
{sign}, {wares}.
+ [again] -> trade
+ [rest] -> DONE

=== browse
~ temp seen = purse
~ temp coin = troupe_get(tray, "coin")
~ temp label = sign + "!"
{coin:
  {shine(coin) < 0 or shine(later(coin)) < 0:
    ~ lost++
  }
}
-> count_up
=== count_up
{purse + till == 1000: Fair|Unfair}, {sign}, {wares}.
+ [again] -> browse
+ [rest] -> DONE

=== wait_for_trades(count)
-> wait_until(troupe_bind(-> traded, count)) ->
-> wait_for_timer(timer_start(0.002)) ->
-> awake
=== wait_for_shine(coin, level)
-> wait_until(troupe_bind(-> shines, troupe_push(troupe_push(troupe_array(), coin), level))) ->
-> awake
=== awake
Awake. -> DONE

=== function traded(count)
~ return trades >= count
=== function shines(pair)
~ return shine(troupe_get(pair, 0)) >= troupe_get(pair, 1)
=== function rub(coin)
~ polish(coin)
