VAR loaves = 3

The shop smells of bread.
* {loaves > 0} [Buy a loaf]
    ~ loaves--
    buys a loaf
* [Leave]
    leaves with nothing
- -> END
