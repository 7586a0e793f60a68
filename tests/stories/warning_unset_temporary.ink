{false:
  ~ temp skipped = 5
}
It reads as {skipped}.

// expect: It reads as 0.
// warning: the variable 'skipped' is read before its '~ temp' line has run, and counts as 0
// end
