// The atomic writes, as messages that cross a connection.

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

}  // namespace writes
