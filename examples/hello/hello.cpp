#include <iostream>

#include <troupe/troupe.hpp>

int main() {
  troupe::Runtime runtime;
  const auto world = runtime.world(troupe::Story::load("hello.ink")).start();
  for (const troupe::Flow& customer : {world.spawn(), world.spawn()}) {  // Two actors, and one loaf.
    const troupe::Turn turn = customer.advance().get();
    std::cout << turn.text() << customer.choose(turn.choices[0]).get().text();
  }
}
