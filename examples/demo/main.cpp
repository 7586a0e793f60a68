// Plays thousands of flows of one story at once, and shows what they did to the world that they share.

#include <chrono>
#include <future>
#include <iostream>
#include <random>
#include <string>
#include <vector>

#include <troupe/troupe.hpp>

namespace {

/// Plays one flow to its end by picking at random. Each answer arrives on the flow's own actor.
class Traveller {
public:
  explicit Traveller(troupe::Flow flow) : flow_(std::move(flow)), random_(static_cast<unsigned>(flow_.id())) {}

  void set_out() { follow(flow_.advance()); }
  void wait_for_end() { finished_.get_future().wait(); }

  std::string diary;
  int turns = 0;

private:
  void follow(troupe::Future<troupe::Turn> next) {
    next.then([this](troupe::Result<troupe::Turn> turn) {
      if (!turn) diary += std::string(turn.error().what()) + "\n";
      if (!turn || !play(turn.value())) finished_.set_value();
    });
  }

  bool play(const troupe::Turn& turn) {
    ++turns;
    if (turn.pick_refused) diary += "  (Too late: another traveller has changed things.)\n";
    for (const troupe::Line& line : turn.lines) diary += "  " + line.text + "\n";
    if (turn.ended()) return false;
    const troupe::Choice& choice = turn.choices[random_() / 16 % turn.choices.size()];
    diary += "  > " + choice.text + "\n";
    follow(flow_.choose(choice));
    return true;
  }

  troupe::Flow flow_;
  std::promise<void> finished_;
  std::minstd_rand random_;
};

}  // namespace

int main() {
  constexpr int count = 5000;
  std::vector<Traveller> travellers;

  troupe::Runtime runtime;
  const troupe::World world = runtime.world(troupe::Story::load(DEMO_STORY)).start();
  travellers.reserve(count);
  for (int number = 1; number <= count; ++number) {
    travellers.emplace_back(world.spawn({.locals = {{"name", "Traveller " + std::to_string(number)}}}));
  }

  const auto start = std::chrono::steady_clock::now();
  for (Traveller& traveller : travellers) traveller.set_out();
  for (Traveller& traveller : travellers) traveller.wait_for_end();
  const auto elapsed = std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::steady_clock::now() - start);

  int turns = 0;
  for (const Traveller& traveller : travellers) turns += traveller.turns;
  std::cout << count << " travellers, each an actor, took " << turns << " turns in " << elapsed.count() << " ms.\n\n";
  const std::string finisher = world.get("finished_by").get().as<std::string>();
  for (int number = 1; number <= count; ++number) {
    const std::string name = "Traveller " + std::to_string(number);
    if (number == 1 || name == finisher) std::cout << name << "'s story:\n" << travellers[number - 1].diary << '\n';
  }
  std::cout << "The world that they shared:\n";
  for (const auto& [name, value] : world.variables().get()) std::cout << "  " << name << " = " << value << '\n';
  std::cout << "\nTo play it yourself:  ./dev build && build/bin/troupe play examples/demo/bridge.ink\n"
            << "To start the server:  build/bin/troupe serve examples/demo/bridge.ink --scope globals\n";

  // However the flows interleaved, no update was lost and no plank was laid on a finished bridge.
  return world.get("crossed").get() == count && world.get("planks").get() == 600 ? 0 : 1;
}
