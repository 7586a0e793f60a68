-> wrong
=== wrong
->->

// error: '->->' is outside any tunnel; enter the knot as '-> name ->'
