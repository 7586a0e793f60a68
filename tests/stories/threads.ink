-> hub
=== hub
<- offer("tea")
<- nested
Hub.
* [Leave] -> END
=== offer(what)
There is {what}.
+ [Take {what}] Took {what}.
- -> hub
=== nested
<- offer("cake")
-> DONE

// expect: There is tea.
// expect: There is cake.
// expect: Hub.
// choice: Take tea
// choice: Take cake
// choice: Leave
// pick: 2
// expect: Took cake.
// expect: There is tea.
// expect: There is cake.
// expect: Hub.
// choice: Take tea
// choice: Take cake
// choice: Leave
// pick: 3
// end
