#include "routes/turn_reader.hpp"

#include "worlds/turns.hpp"
#include "worlds/wording.hpp"

namespace troupe::server {

Task<TurnReader> TurnReader::of(const Exchange& exchange) {
  std::string language = checked_language(exchange.text("language"));
  if (!exchange.has("language") && exchange.path.flow != 0) {
    const std::optional<FlowIdentity> flow =
        co_await identity_of(exchange.service, exchange.path.world, exchange.path.flow);
    if (flow) language = flow->language;
  }
  co_return TurnReader(exchange.service, exchange.path.world, std::move(language), exchange.admin);
}

Task<std::string> TurnReader::show(std::string body) {
  if (has_notes(body) || (language_ && !language_->empty())) body = co_await word(std::move(body));
  co_return admin_ ? std::move(body) : for_player(std::move(body));
}

/// The world's version has the latest translations. If it cannot read the turn's notes, the version that said the turn
/// words it, unless only the world's has the language.
Task<std::string> TurnReader::word(std::string body) {
  if (!current_ && !world_.empty()) current_ = co_await version_of_world();
  if (!has_notes(body) && (!current_ || current_->story.nearest_language(*language_).empty())) co_return body;
  NotedTurn turn(body);
  const std::string language = language_.value_or(turn.notes().language);
  if (current_ && turn.fits(current_->story)) co_return turn.word(current_->story, language);

  const VersionPtr own = co_await version(turn.notes().story, turn.notes().version);
  const auto has_language = [&](const VersionPtr& one) {
    return one && !one->story.nearest_language(language).empty();
  };
  if (own && (has_language(own) || !has_language(current_))) co_return turn.word(own->story, language);
  if (!current_) co_return turn.to_text();
  // Matching text against every message takes far longer than reading notes.
  co_return co_await run_on(service_.context.background.get_executor(),
                            [&] { return turn.word(current_->story, language); });
}

Task<VersionPtr> TurnReader::version_of_world() {
  if (const ResidentWorld* world = service_.worlds.peek(world_))
    co_return co_await version(world->row().story, world->row().version);
  const std::optional<StoredWorld> stored = co_await service_.context.store->world(world_);
  if (!stored) co_return nullptr;
  co_return co_await version(stored->story, stored->version);
}

Task<VersionPtr> TurnReader::version(std::string story, VersionNumber number) {
  Catalog& catalog = service_.context.catalog;
  // Another server may have made the story a moment ago.
  if (number != unknown_version && !catalog.stories().contains(story)) co_await catalog.refresh();
  co_return co_await catalog.version_if_it_compiles(std::move(story), number);
}

}  // namespace troupe::server
