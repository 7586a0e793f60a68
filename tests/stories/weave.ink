* Outer.
  ** Left.
  ** Right.
     *** Deepest.
  -- Inner gather.
* Other.
- (done) Outer gather, visit {done}.
-> DONE

// choice: Outer.
// choice: Other.
// pick: 1
// expect: Outer.
// choice: Left.
// choice: Right.
// pick: 2
// expect: Right.
// choice: Deepest.
// pick: 1
// expect: Deepest.
// expect: Inner gather.
// expect: Outer gather, visit 1.
// end
