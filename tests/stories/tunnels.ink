~ temp kept = "kept"
-> outer -> inner ->
Back, {kept}.
-> escape ->
Never.
=== outer
-> inner ->
* [Pick inside a tunnel]
- ->->
=== inner
Inner {inner}.
->->
=== escape
->-> elsewhere
=== elsewhere
Elsewhere.
-> END

// expect: Inner 1.
// choice: Pick inside a tunnel
// pick: 1
// expect: Inner 2.
// expect: Back, kept.
// expect: Elsewhere.
// end
