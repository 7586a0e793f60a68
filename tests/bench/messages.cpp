// Times 10,000 CAF actors that each play a flow by requests, on a host's system with two workers.
// Prints the turns a second as JSON. CAF's own options, such as its scheduler's policy, are taken too.

#include <chrono>
#include <string>

#include <fmt/core.h>

#include <troupe/caf.hpp>

namespace {

constexpr int players = 10'000;
constexpr int turns = 30;

void play(caf::event_based_actor* self, const caf::actor& flow, int left, const auto& request) {
  self->request(flow, caf::infinite, request).then([=](const troupe::Turn& turn) {
    if (left > 1) play(self, flow, left - 1, troupe::msg::Choose{turn.choices.at(0).pick});
  });
}

void player(caf::event_based_actor* self, const caf::actor& flow) { play(self, flow, turns, troupe::msg::Advance{}); }

struct Config : caf::actor_system_config {
  Config() { set(std::string(CAF_VERSION == 1706 ? "" : "caf.") + "scheduler.max-threads", 2); }
};

}  // namespace

void caf_main(caf::actor_system& system, const Config& /*config*/) {
  troupe::Runtime runtime(system);
  const troupe::World world = runtime.world(troupe::Story::from_source("- (top) Hello.\n+ [Again] -> top")).start();
  const auto start = std::chrono::steady_clock::now();
  for (int count = 0; count < players; ++count) system.spawn(player, troupe::as_actor(world.spawn()));
  system.await_all_actors_done();
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  fmt::print("{{\"turns_per_second\": {:.0f}}}\n", players * turns / taken.count());
}

CAF_MAIN()
