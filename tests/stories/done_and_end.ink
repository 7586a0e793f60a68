<- side
Main.
-> END
=== side
* [END drops this choice]
- -> DONE

// expect: Main.
// end
