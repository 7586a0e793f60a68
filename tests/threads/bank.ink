INCLUDE troupe.ink
EXTERNAL print_note(value)
EXTERNAL value_of(note)
// Between steps, the vault and every flow's purse add up to 0, and the last note is worth the number of loans.
VAR vault = 0
VAR loans = 0
VAR last_note = 0
VAR forgeries = 0
#@local
VAR purse = 0
#@local
VAR note = 0

=== counter
+ [Borrow]
  ~ vault--
  ~ loans++
  ~ note = print_note(loans)
  ~ last_note = note
  ~ purse++
+ [Look]
  {last_note:
    {value_of(last_note) != loans:
      ~ forgeries++
    }
  }
  {note:
    {value_of(note) < 0:
      ~ forgeries++
    }
  }
+ [Leave] -> DONE
- -> counter

=== wait_for_closing
-> wait_until(-> is_closed) ->
Closed. -> DONE

VAR closed = false
=== function is_closed
~ return loans >= 0 and closed
