Plain   text	with   gaps.
   Indented text.
Escapes: \{braces\}, \# and a \\ backslash.
Unicode: héllo, 世界.
// A comment prints nothing.
/* Nor does
   this. */
{""}
The line above was empty.

// expect: Plain text with gaps.
// expect: Indented text.
// expect: Escapes: {braces}, # and a \ backslash.
// expect: Unicode: héllo, 世界.
// expect: The line above was empty.
// end
