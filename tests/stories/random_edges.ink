// .NET's seeding wraps around for large seeds. These lie on both sides of each place where that begins.
~ draw(1430771006)
~ draw(1333158113)
~ draw(1235545220)
~ draw(1137932327)
~ draw(2140813541)
~ draw(614279151)
~ draw(1235228408)
~ draw(1856177665)
// A deck of more cards than there are precomputed draws.
- (deal) {~a|b|c|d|e|f|g|h|i|j|k|l|m|n|o|p|q|r|s|t|u|v|w|x|y|z|0|1|2|3|4|5|6|7|8|9}{deal < 40: <>-> deal}
-> END
=== function draw(seed)
~ SEED_RANDOM(seed)
{RANDOM(0, 2147483646)} {RANDOM(0, 2147483646)}

// expect: 147091989 1366926014
// expect: 1662280831 681889158
// expect: 1029986026 1662680894
// expect: 397691221 572034453
// expect: 1081297636 1663337842
// expect: 402120802 1103995998
// expect: 1870427615 412200681
// expect: 1191250781 860373924
// expect: n 8 e w x 3 a k b j 0 g p d t z 1 y s m u 6 r 9 2 c i 5 v h 7 o f q 4 l z 6 m h
// end
