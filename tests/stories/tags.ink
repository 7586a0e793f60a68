# global
VAR who = "Ann"
A line. # one # two
# above
The tag above is mine.
Dynamic. # by {who} #{1 + 1}
Glued <> # kept
on.
# alone at the end

// expect: A line. # global # one # two
// expect: The tag above is mine. # above
// expect: Dynamic. # by Ann # 2
// expect: Glued on. # kept # alone at the end
// end
