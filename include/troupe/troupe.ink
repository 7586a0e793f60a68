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

// <- offer_until(-> condition, -> target)
// Among choices: unless one is picked first, goes to the target when a function, or a closure, returns true.
=== offer_until(troupe_condition, -> troupe_target) ===
-> troupe_expiry(troupe_condition, troupe_target)

// <- offer_for_timer(timer, -> target)
// The same, when a timer runs out or is gone.
=== offer_for_timer(troupe_timer, -> troupe_target) ===
~ temp troupe_condition = troupe_bind(-> troupe_is_due, troupe_timer)
~ troupe_timer = 0
-> troupe_expiry(troupe_condition, troupe_target)

// Troupe hides this choice, and takes it when the condition holds.
// Temporaries outlive diverts, so they are cleared to let go of their handles.
=== troupe_expiry(troupe_condition, -> troupe_target) ===
+ [let the moment pass]
    ~ troupe_condition = 0
    -> troupe_target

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

// ~ troupe_assert(gold >= 0, "the purse is overdrawn")
// Does nothing in play. `troupe check` reports any way to get here with the condition false.
=== function troupe_assert(troupe_condition, troupe_message) ===
~ return
