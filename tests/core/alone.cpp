// Plays, saves and loads with troupe::core alone.

#include <iostream>

#include <troupe/direct.hpp>
#include <troupe/timer.hpp>

int main() {
  const troupe::Story story = troupe::Story::from_source(R"(
    INCLUDE troupe.ink
    EXTERNAL timer_start(seconds)
    Waiting.
    + [Wait] -> wait_for_timer(timer_start(0.001)) ->
    Done.
    -> END
  )");
  const auto builder = troupe::direct(story).kind(troupe::Timer{});
  troupe::DirectWorld first = builder.start();
  troupe::DirectFlow flow = first.spawn();
  std::cout << flow.advance().text();

  troupe::DirectLoad loaded = builder.start().load(first.save().json);
  const troupe::Turn turn = loaded.flows.at(0).choose(0);
  std::cout << (turn.ended() ? turn : loaded.flows.at(0).wait()).text();
}
