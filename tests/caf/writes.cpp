// Atomic writes and interruptions, as messages that cross a connection.

#include "support.hpp"

namespace writes {

using namespace troupe;
using namespace troupe::test;

TEST_CASE("variables are added to, and set together, by messages") {
  Host host;
  Runtime runtime{host.system};
  const World world = inn_in(runtime).start();
  Host client;
  const caf::actor inn = client.connect(host.publish(as_actor(world)));
  const auto ann = client.ask<caf::actor>(inn, msg::Spawn{});
  client.ask(ann, msg::SetAll{{{"purse", 9}, {"guests", 3}}});
  CHECK(client.ask<Value>(ann, msg::Add{"purse", 2}) == 11);
  CHECK(client.ask<Value>(ann, msg::Subtract{"guests", 1}) == 2);
  CHECK(client.ask<Value>(inn, msg::Add{"guests", 5}) == 7);
  client.ask(inn, msg::SetAll{{{"guests", 20}}});
  CHECK(client.ask<Value>(inn, msg::Subtract{"guests", 5}) == 15);
}

TEST_CASE("a flow is interrupted by a message") {
  Host host;
  Runtime runtime{host.system};
  const World world = runtime.world(Story::from_source("+ [Stay] -> END\n=== aside(n)\n+ [Nod {n}] ->->\n")).start();
  Host client;
  const caf::actor ann = client.connect(host.publish(as_actor(world.spawn())));
  client.ask<Turn>(ann, msg::Advance{});
  const auto aside = client.ask<Turn>(ann, msg::Interrupt{"aside", {2}});
  CHECK(choice_texts(aside) == Texts{"Nod 2"});
  CHECK(aside.interrupted == 1);
  CHECK(choice_texts(client.ask<Turn>(ann, msg::Choose{aside.choices.at(0).pick})) == Texts{"Stay"});
}

}  // namespace writes
