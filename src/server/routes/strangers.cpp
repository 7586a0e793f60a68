#include "routes/strangers.hpp"

namespace troupe::server {

Task<bool> admit_stranger(const Exchange& exchange) {
  const std::optional<StoredWorld> stored = co_await exchange.context.store->world(exchange.path.world);
  if (stored && stored->open) co_return true;
  if (!stored && exchange.path.world == public_world && exchange.context.catalog.stories().contains(default_story))
    co_return false;
  // A world that does not exist gets the same answer, so that a stranger cannot find out which do.
  throw Refusal(403, "forbidden", "this world is not open to strangers; its admin can give it \"open\": true");
}

Task<> enter_as_stranger(Exchange& exchange) {
  // If the draft finds the name taken, the admin may have made the world a moment ago, and closed.
  while (true) {
    const bool made = co_await admit_stranger(exchange);
    if (made) co_return;
    const bool drafted = co_await exchange.draft_world();
    if (drafted) break;
  }
  StoredWorld row = exchange.world().row();
  row.open = true;
  exchange.world().write_row(std::move(row));
}

}  // namespace troupe::server
