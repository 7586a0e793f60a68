LIST colours = red, (green), blue, (white)
VAR held = ()
{colours}; {LIST_ALL(colours)}; {LIST_INVERT(colours)}; {LIST_COUNT(colours)}
~ held += (blue, red)
~ held -= red
{held}; {held + 1}; {held + 5}; {colours(1)}; {colours(9)}; {LIST_VALUE(held)}
{colours ? green} {colours !? (green, red)} {colours ? ()} {colours ^ (white, red)}
{red < blue} {colours > red} {colours >= green} {colours == (white, green)} {not held}
{LIST_MIN(colours)} {LIST_MAX(colours)}; {LIST_RANGE(LIST_ALL(colours), green, 3)}

// expect: green, white; red, green, blue, white; red, blue; 2
// expect: blue; white; ; red; ; 3
// expect: true true false white
// expect: true true true true 0
// expect: green white; green, blue
// end
