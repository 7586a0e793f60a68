// The samples of docs/game-loop.md, as a program.

#include <chrono>
#include <iostream>
#include <string>
#include <thread>
#include <vector>

#include <troupe/troupe.hpp>

namespace {

using namespace std::chrono_literals;

void open_door(const std::string& name) { std::cout << "(The " << name << " opens.)\n"; }
void render() { std::this_thread::sleep_for(1ms); }

void frame_loop(const troupe::Story& story) {
  troupe::FrameLoop loop;
  troupe::Runtime runtime;
  const troupe::World world = runtime.world(story)
                                  .events_to(loop)
                                  .action("open_door", open_door, pinned_to(loop))
                                  .kind(troupe::Timer{})
                                  .start();

  world.spawn("porter").advance();  // This returns at once.

  bool playing = true;
  const auto handle = [&](troupe::Event& event) {
    const auto* turn = std::get_if<troupe::Turn>(&event.what);
    if (turn == nullptr || event.superseded) return;
    std::cout << turn->text();
    playing = !turn->ended();
  };
  while (playing) {
    loop.drain(handle, 2ms);
    render();
  }
}

troupe::Future<void> buy_bread(troupe::Flow shopper) {
  const troupe::Turn offer = co_await shopper.advance();
  const troupe::Turn bought = co_await shopper.choose(offer.choices[0]);
  std::cout << bought.text();
}

void coroutine(const troupe::Story& story) {
  troupe::FrameLoop loop;
  troupe::Runtime runtime;
  const troupe::World world = runtime.world(story).action("open_door", open_door).kind(troupe::Timer{}).start();
  const troupe::Future<void> errand = buy_bread(world.spawn("shopper"));
  while (!errand.ready()) {
    loop.pump(2ms);
    render();
  }
}

void ticks(const troupe::Story& story) {
  troupe::Runtime runtime({.clock = troupe::ClockMode::Manual});
  const troupe::World world =
      runtime.world(story).lockstep().seed(7).action("open_door", open_door).kind(troupe::Timer{}).start();

  world.spawn("baker");
  world.spawn(
      {.asleep_until = {{.condition = {"alarm_raised"}, .knot = "guard", .policy = troupe::WakePolicy::EveryTime}}});
  world.spawn("shopper");
  world.spawn("shopper");

  std::vector<troupe::Move> moves;
  for (int minute = 0; minute < 4; ++minute) {
    if (minute == 3) world.set("alarm", true);
    runtime.advance_clock(1min);
    const troupe::TickResult tick = world.tick(std::exchange(moves, {})).get();
    for (const troupe::Turn& turn : tick.turns) {
      if (turn.pick_refused) std::cout << "Too late.\n";
      std::cout << turn.text();
      if (!turn.choices.empty()) moves.emplace_back(turn.choices.front().pick);
    }
  }
}

}  // namespace

int main() {
  const troupe::Story story = troupe::Story::load(GAME_LOOP_STORY);
  frame_loop(story);
  coroutine(story);
  ticks(story);
}
