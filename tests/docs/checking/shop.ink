EXTERNAL price(item)
VAR gold = 5
VAR pies = 1
-> shop

=== shop ===
+ {pies > 0 and gold >= price("pie")} [Ask for a pie]
    "That one?"
    + + [Pay]
        ~ pies--
        ~ gold -= price("pie")
    + + [Think again]
    - - -> shop
+ [Leave] -> END

=== function price(item) ===
~ return 2
