~ temp base = "a"
~ base += "bcdefgh"
~ base += "i"
~ temp one = base + "1"
~ temp two = base + "2"
~ base += base
{one} {two} {base}

// expect: abcdefghi1 abcdefghi2 abcdefghiabcdefghi
// end
