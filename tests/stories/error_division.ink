VAR zero = 0
Text before an error stands.
{1 / zero}
Never.

// expect: Text before an error stands.
// error: division by zero; check the divisor first
