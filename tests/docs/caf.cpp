// The samples of docs/caf.md.

#include <chrono>
#include <string>

#include "../caf/support.hpp"

namespace caf_samples {

using namespace std::chrono_literals;

TEST_CASE("the manual's first request") {
  troupe::test::Host host;
  caf::actor_system& system = host.system;
  const troupe::Story story = troupe::Story::from_source("Hello.\n* Goodbye. -> END");
  std::string said;

  troupe::Runtime runtime(system);  // On the host's own caf::actor_system.
  const troupe::World world = runtime.world(story).start();
  const caf::actor ann = troupe::as_actor(world.spawn());

  caf::scoped_actor self(system);
  self->request(ann, 10s, troupe::msg::Advance{})
      .receive([&](const troupe::Turn& turn) { said = turn.text(); },
               [&](const caf::error& error) { said = troupe::to_error(error).what(); });
  self->monitor(ann);  // A caf::down_msg comes when it is despawned.

  CHECK(said == "Hello.\n");
}

TEST_CASE("the manual's published flow") {
  const troupe::test::Host registers_caf_types;

  caf::actor_system_config config;
  config.load<caf::io::middleman>();
  troupe::add_message_types(config);  // In both processes.
  caf::actor_system system(config);

  troupe::Runtime runtime(system);
  const troupe::Flow flow = runtime.world(troupe::Story::from_source("Hello.")).start().spawn();

  const auto port = system.middleman().publish(troupe::as_actor(flow), 0, "127.0.0.1");

  troupe::test::Host player;
  CHECK(player.ask<troupe::Turn>(player.connect(*port), troupe::msg::Advance{}).text() == "Hello.\n");
}

}  // namespace caf_samples
