VAR zero = 0.0
{1.0} {0.1 + 0.2} {1 / 3.0} {7.5 % 2} {100000.0 * 100000} {123456789.0} {0.0001} {0.001 / 100}
{1 / zero} {-1 / zero} {zero / zero} {zero * -1}
{MIN(zero, zero * -1)} {MAX(zero * -1, zero)} {MAX(zero / zero, 1)} {MIN(1, zero / zero)}

// expect: 1 0.3 0.33333334 1.5 1E+10 123456790 0.0001 1.0000001E-05
// expect: Infinity -Infinity NaN -0
// expect: -0 0 NaN NaN
// end
