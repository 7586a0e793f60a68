LIST size = small, large
LIST coin = penny = 1, pound = 100, dime = 10
VAR mixed = (pound, large, penny, small)
{mixed}; {LIST_ALL(coin)}; {LIST_MIN(mixed)}; {LIST_MAX(mixed)}; {mixed + 1}
~ mixed = ()
Emptied, it remembers: {LIST_ALL(mixed)}.
{LIST_ALL(small - small)}; {LIST_ALL(small ^ large)}; {LIST_ALL(LIST_RANGE(LIST_ALL(size), 5, 6))}.

// expect: penny, small, large, pound; penny, dime, pound; penny; pound; large
// expect: Emptied, it remembers: penny, small, large, dime, pound.
// expect: small, large; ; small, large.
// end
