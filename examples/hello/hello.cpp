// A whole Troupe program: two customers walk into a bakery that has one loaf. Run it in this folder, beside hello.ink.
// docs/tutorial.md goes on from here.

#include <iostream>

// The whole API. Link the CMake target troupe::troupe.
#include <troupe/troupe.hpp>

int main() {
  // The runtime owns the worker threads, one for each core. A program needs only one. Its destructor finishes the
  // requests that are under way, so declare it after anything that your callbacks use.
  troupe::Runtime runtime;

  // Story::load compiles ink source, or reads compiled JSON. If it cannot, it throws a troupe::Error that names the
  // file and line. A story never changes, so any number of worlds can share it.
  //
  // A world is one running copy of the story, and holds its variables: here, `loaves`. runtime.world gives a builder.
  // A game would bind the story's EXTERNAL functions on it before it calls start.
  const auto world = runtime.world(troupe::Story::load("hello.ink")).start();

  // A flow is one reader's place in the story. Each is an actor: it takes requests from any thread, and serves them in
  // order on a worker. By default the flows of a world share its variables, and each has its own visit counts.
  for (const troupe::Flow& customer : {world.spawn(), world.spawn()}) {  // Two actors, and one loaf.

    // advance asks the flow to run as far as its first choices, and returns a future at once. get waits for the
    // answer. A game that must not wait calls `then` on the future, or takes its turns from a FrameLoop.
    //
    // The answer is a turn: plain data with the lines that were said and the choices that are on offer. A mistake in
    // the story does not throw; it gives a turn whose status is Faulted.
    const troupe::Turn turn = customer.advance().get();

    // choose takes a choice and runs on. The first customer's first choice buys the loaf. The second customer is not
    // offered that, so their first choice is to ask for bread. Had both been offered the loaf before either picked,
    // Troupe would have refused the later pick, and the loaf would still be sold once.
    std::cout << turn.text() << customer.choose(turn.choices[0]).get().text();
  }
  // Flows live until they are despawned or their world stops, which the runtime's destructor now sees to.
}
