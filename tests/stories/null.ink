INCLUDE troupe.ink
~ temp nothing = troupe_null()
{nothing} {nothing == troupe_null()} {nothing == 0} {not nothing} {nothing: yes|no} {"is " + nothing}
{nothing + 1}

// expect: null true false true no is null
// error: '+' does not work on null and an int
