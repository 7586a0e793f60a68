// Troupe's standard externals. Put `INCLUDE troupe.ink` at the top of a story to use them.
// The functions are fallbacks, so that the story starts in Inky, where every collection is 0.

EXTERNAL troupe_null()
EXTERNAL troupe_array()
EXTERNAL troupe_map()
EXTERNAL troupe_record(troupe_type)
EXTERNAL troupe_get(troupe_collection, troupe_key)
EXTERNAL troupe_has(troupe_collection, troupe_key)
EXTERNAL troupe_set(troupe_collection, troupe_key, troupe_value)
EXTERNAL troupe_push(troupe_collection, troupe_value)
EXTERNAL troupe_remove(troupe_collection, troupe_key)
EXTERNAL troupe_length(troupe_collection)
EXTERNAL troupe_keys(troupe_collection)
EXTERNAL troupe_bind(troupe_function, troupe_value)
EXTERNAL troupe_call(troupe_function)
EXTERNAL troupe_sleep(troupe_condition)
EXTERNAL troupe_due(troupe_timer)

// -> wait_until(-> condition) ->
// Parks the flow until a function, or a closure, returns true.
=== wait_until(troupe_condition) ===
{troupe_sleep(troupe_condition): ->->}
+ [skip the wait] ->->

// -> wait_for_timer(timer) ->
// Parks the flow until a timer runs out or is gone.
=== wait_for_timer(troupe_timer) ===
-> wait_until(troupe_bind(-> troupe_is_due, troupe_timer)) ->
->->

=== function troupe_is_due(troupe_timer) ===
~ return troupe_due(troupe_timer)

=== function troupe_null() ===
~ return 0

=== function troupe_array() ===
~ return 0

=== function troupe_map() ===
~ return 0

=== function troupe_record(troupe_type) ===
~ return 0

=== function troupe_get(troupe_collection, troupe_key) ===
~ return 0

=== function troupe_has(troupe_collection, troupe_key) ===
~ return false

=== function troupe_set(troupe_collection, troupe_key, troupe_value) ===
~ return 0

=== function troupe_push(troupe_collection, troupe_value) ===
~ return 0

=== function troupe_remove(troupe_collection, troupe_key) ===
~ return 0

=== function troupe_length(troupe_collection) ===
~ return 0

=== function troupe_keys(troupe_collection) ===
~ return 0

=== function troupe_bind(troupe_function, troupe_value) ===
~ return troupe_function

=== function troupe_call(troupe_function) ===
~ return 0

=== function troupe_sleep(troupe_condition) ===
~ return false

=== function troupe_due(troupe_timer) ===
~ return true
