// Each errand gets hold of a token, keeps it in one kind of root and no other for a while, and passes it on.
INCLUDE troupe.ink
EXTERNAL mint_gem()
EXTERNAL mint_key()
EXTERNAL find_gem(draw)
EXTERNAL swap_in_gem(gem, v)
EXTERNAL swap_in_key(key, v)
EXTERNAL look_in_gem(gem)
EXTERNAL inspect(v)
EXTERNAL hop()
EXTERNAL show(v)
EXTERNAL wait(v)
VAR shelf = 0
VAR chest = 0
VAR open = false
#@local
VAR pocket = 0

=== in_variables(v)
~ pass_on(obtain(v))
-> DONE

=== in_temporary(v)
~ v = obtain(v)
Holding.
~ wait(0)
~ pass_on(v)
-> END

=== in_outer_frame(v)
~ v = obtain(v)
-> pause ->
~ pass_on(v)
-> DONE
= pause
Pausing.
~ wait(0)
->->

=== in_thread(v)
~ v = obtain(v)
<- fork(0)
~ pass_on(v)
-> DONE
= fork(v)
~ wait(0)
-> DONE

=== in_operands(v)
~ pass_on(first(obtain(v), wait(0)))
-> DONE

=== in_async_call(v)
~ pass_on(wait(obtain(v)))
-> DONE

=== in_choice(v)
<- offer(obtain(v))
<- offer(obtain(v))
+ [leave] -> DONE
= offer(held)
+ [take]
  ~ pass_on(held)
  -> DONE

=== in_sleep(v)
-> wait_until(troupe_bind(-> is_open, obtain(v))) ->
-> DONE

// It only reads the world, so its copy outlives the world's while the step is in flight.
=== in_flight(v)
~ v = shelf
~ hop()
~ hop()
~ hop()
~ pocket = v
-> DONE

=== in_fault(v)
~ v = obtain(v)
~ hop()
{v / 0}
-> DONE

=== in_resource(v)
~ temp holder = find_one()
~ v = swap_in_key(holder, swap_in_gem(holder, obtain(v)))
~ pass_on(v)
~ pass_on(holder)
-> DONE

=== in_ring(v)
~ temp gem = mint_gem()
~ temp key = mint_key()
~ swap_in_key(key, troupe_push(troupe_push(troupe_array(), gem), obtain(v)))
~ swap_in_gem(gem, key)
~ pass_on(gem)
-> DONE

// A search can hand out a gem that a snapshot has given up on, and what that holds is in another registry.
=== from_search(v)
~ v = find_gem(RANDOM(1, 3))
~ hop()
~ inspect(look_in_gem(v))
~ pocket = v
-> DONE

=== tidy(v)
~ shelf = 0
-> DONE

=== idle
-> DONE

=== function first(a, b)
~ return a

=== function is_open(v)
~ inspect(v)
~ return open

=== function fetch(v)
~ return obtain(v)

=== function take(ref from)
~ temp taken = from
~ from = 0
~ return taken

=== function obtain(ref given)
~ temp v = take(given)
{v == 0:
  ~ v = find_one()
}
{RANDOM(1, 10):
- 1: ~ return troupe_push(troupe_push(troupe_array(), v), find_one())
- 2: ~ return troupe_set(troupe_map(), "it", v)
- 3: ~ return troupe_set(troupe_record("Box"), "it", v)
- 4: ~ return troupe_bind(-> is_open, v)
}
~ return v

=== function find_one()
{RANDOM(1, 9):
- 1: ~ return mint_key()
- 2: ~ return take(shelf)
- 3: ~ return take(chest)
- 4: ~ return take(pocket)
- 5: ~ return shelf
- 6: ~ return find_gem(RANDOM(1, 3))
- 7: ~ return look_in_gem(shelf)
}
~ return mint_gem()

=== function pass_on(v)
{RANDOM(1, 2) == 1:
  ~ inspect(v)
}
{RANDOM(1, 7):
- 1: ~ shelf = v
- 2: ~ shelf = v
- 3: ~ chest = v
- 4: ~ pocket = v
- 5: ~ show(v)
}
