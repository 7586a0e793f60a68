EXTERNAL open_gate()

~ open_gate()
Well met, traveller.
+ [Ask the way] North, past the mill.
+ [Walk on]
- Safe home.
-> END

=== function open_gate() ===
~ return
