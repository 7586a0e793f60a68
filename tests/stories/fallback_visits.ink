-> bare
=== bare
* ->
- A knot that opens with a fallback choice counts {bare} visits.
-> worded.part
=== worded
= part
Text.
* ->
- One that opens with text counts {worded} and {part}.
-> END

// expect: A knot that opens with a fallback choice counts 2 visits.
// expect: Text.
// expect: One that opens with text counts 1 and 1.
// end
