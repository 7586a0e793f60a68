VAR loaves = 1
-> bakery

=== bakery ===
The baker looks up.
+ {loaves > 0} [Buy the last loaf]
    ~ loaves--
    It is still warm.
+ [Ask for bread]
    "Sold out," she says.
- -> END
