{7 / 2} {-7 / 2} {7 % 3} {-7 % 3} {2 + 3 * 4} {2147483647 + 1}
{true + true} {not 0} {1 < 2} {2 <= 1} {1 == 1.0} {1 && 0} {0 or 2}
{MIN(1, 2)} {MAX(1, 2.5)} {POW(2, 10)} {INT(-2.7)} {FLOOR(-2.7)} {CEILING(2.1)} {FLOAT(3) / 2}

// expect: 3 -3 1 -1 14 -2147483648
// expect: 2 true true false true false true
// expect: 1 2.5 1024 -2 -3 3 1.5
// end
