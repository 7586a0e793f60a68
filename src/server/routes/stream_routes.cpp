// Server-sent events. Each stream reads what is on the disk, so nothing is pushed that a crash could undo.

#include <boost/json.hpp>
#include <fmt/core.h>

#include "finally.hpp"
#include "routes/fields.hpp"
#include "routes/turn_reader.hpp"
#include "routes/values.hpp"
#include "secrets.hpp"
#include "worlds/turns.hpp"
#include "worlds/wording.hpp"

namespace troupe::server {
namespace {

constexpr std::int64_t most_replayed_turns = 10'000;
/// With more changed variables than this, it is cheaper to read them all.
constexpr std::size_t most_read_singly = 256;
/// A stream rests this long after each look, so that a busy world's news comes in batches.
constexpr std::chrono::milliseconds stream_rest{20};
constexpr std::chrono::seconds heartbeat{10};

std::string event(std::string_view name, std::string_view data, std::optional<std::int64_t> id = {}) {
  return fmt::format("event: {}\n{}data: {}\n\n", name, id ? fmt::format("id: {}\n", *id) : "", data);
}

/// What one client has been told.
class EventStream {
public:
  EventStream(const Exchange& exchange, Subscribers::Topic topic)
      : service_(exchange.service),
        store_(*exchange.context.store),
        world_(exchange.path.world),
        topic_(topic),
        lease_(exchange.lease) {
    if (exchange.has("after")) after_ = exchange.number("after");
    if (const std::string& id = exchange.request.last_event_id; !id.empty()) {
      after_ = whole_number(id);
      if (!after_) throw bad_request("Last-Event-ID must be the id of one of this stream's events");
    }
    if (after_.value_or(0) < 0) throw bad_request("'after' cannot be negative");
  }
  virtual ~EventStream() = default;

  Task<> serve(Stream& stream) {
    Subscribers::Subscription subscription(service_.context.subscribers, stream.signal(), topic_);
    if (lease_) lease_->streams.insert(&stream.signal());
    const Finally unlisted([&] {
      if (lease_) lease_->streams.erase(&stream.signal());
    });
    // Only the node that has the world hears of its news, so the client must then connect again.
    for (Moment last_write; stream.is_open() && !ended_ && !(lease_ && lease_->ended());) {
      if (!std::exchange(subscription.has_news, false)) {
        co_await stream.signal().wait();
        continue;
      }
      std::string text = co_await news(subscription);
      subscription.has_news |= behind_;
      const Moment now = std::chrono::steady_clock::now();
      if (text.empty() && now - last_write > heartbeat) text = heartbeat_text();
      if (!text.empty()) {
        last_write = now;
        co_await stream.write(std::move(text));
      }
      if (!behind_ && !ended_) co_await service_.context.loop.pause(stream_rest);
    }
  }

protected:
  /// About one piece of what the client has not been told.
  virtual Task<std::string> news(Subscribers::Subscription& subscription) = 0;
  [[nodiscard]] virtual std::string heartbeat_text() const = 0;

  std::string last_event(std::string_view name, std::optional<std::int64_t> id = {}) {
    ended_ = true;
    return event(name, "{}", id);
  }

  Service& service_;
  Store& store_;
  std::string world_;
  Subscribers::Topic topic_;
  LeasePtr lease_;
  std::optional<std::int64_t> after_;
  bool behind_ = false;

private:
  bool ended_ = false;
};

class FlowStream final : public EventStream {
public:
  FlowStream(const Exchange& exchange, WorldNumber world)
      : EventStream(exchange, {world, exchange.path.flow}), player_(exchange.admin ? "" : exchange.token_digest) {}

private:
  Task<std::string> news(Subscribers::Subscription& subscription) override {
    const FlowNumber flow = topic_.second;
    // Before the turns, so that it follows the last of them.
    bool unresumable = false;
    if (std::exchange(subscription.may_be_unresumable, false) || told_unresumable_)
      unresumable = co_await store_.is_unresumable(flow);
    // At first it also reads the turn that the client last had. A client that is ahead, after a restore, has none here.
    const bool checks_place = std::exchange(first_look_, false) && after_.value_or(0) > 0;
    Page<StoredTurn> page = co_await store_.turns(flow, after_ ? most_replayed_turns : 1,
                                                  after_.value_or(0) - (checks_place ? 1 : 0), most_replayed_turns);
    if (checks_place && page.items.empty()) page = co_await store_.turns(flow, 1, 0, 1);
    // After the turns, so that none is sent that followed a revocation.
    const std::optional<FlowIdentity> identity = co_await store_.identity(world_, flow);
    if (!identity) co_return last_event("deleted");
    if (!player_.empty() && !has_digest(identity->digests, player_)) co_return last_event("revoked");

    std::string text = unresumable ? "" : resumability_news(false);
    TurnReader reader(service_, world_, identity->language, player_.empty());
    for (StoredTurn& turn : page.items) {
      if (after_ == turn.number) continue;
      if (after_ && turn.number - 1 != *after_) text += event("gap", "{}");
      const std::string shown = co_await reader.show(std::move(turn.body));
      text += event("turn", shown, turn.number);
      after_ = turn.number;
    }
    behind_ = page.more;
    if (unresumable && behind_) subscription.may_be_unresumable = true;
    if (unresumable && !behind_) text += resumability_news(true);
    co_return text;
  }

  std::string resumability_news(bool unresumable) {
    if (std::exchange(told_unresumable_, unresumable) == unresumable) return "";
    const HistoryEvent change = resumability_event(topic_.second, unresumable);
    return event(change.name, change.body);
  }

  [[nodiscard]] std::string heartbeat_text() const override { return ":\n\n"; }

  std::string player_;  // The digest of its token, unless that is the admin's.
  bool first_look_ = true;
  bool told_unresumable_ = false;
};

/// The history of the whole server, or of one world.
class HistoryStream : public EventStream {
public:
  HistoryStream(const Exchange& exchange, WorldNumber world) : EventStream(exchange, {world, 0}) {}

protected:
  Task<std::string> news(Subscribers::Subscription& /*subscription*/) override {
    HistoryPage page = co_await store_.history(topic_.first, after_);
    std::string text = after_ ? "" : event("ready", "{}", page.through);
    if (page.gap) text += event("gap", "{}", page.gap);
    TurnReader as_said(service_, "", std::nullopt, true);
    for (HistoryPage::Item& item : page.items) {
      if (has_notes(item.body)) item.body = co_await as_said.show(std::move(item.body));
      const bool names_world = topic_.first == 0 && !item.world.empty();
      // A world's name needs no escaping.
      text += event(item.name,
                    names_world ? fmt::format(R"({{"world":"{}",{})", item.world, item.body.substr(1)) : item.body,
                    item.position);
    }
    after_ = page.through;
    behind_ = page.more;
    co_return text;
  }

private:
  [[nodiscard]] std::string heartbeat_text() const override { return event("ready", "{}", after_); }
};

class WorldStream final : public HistoryStream {
public:
  using HistoryStream::HistoryStream;

private:
  Task<std::string> news(Subscribers::Subscription& subscription) override {
    const std::optional<StoredWorld> world = co_await store_.world(world_);
    if (!world || world->number != topic_.first) co_return last_event("deleted");
    if (!version_ && after_.value_or(0) > 0) {
      // The client may have been following an earlier world of this name.
      const std::optional<std::int64_t> deletion = co_await store_.deletion_after(world_, *after_);
      if (deletion) co_return last_event("deleted", deletion);
    }
    std::string text = story_news(*world);
    const std::string history = co_await HistoryStream::news(subscription);
    const bool all = std::exchange(version_, world->version) != world->version;
    const std::set<std::string> changed = std::exchange(subscription.changed_variables, {});
    text += history;
    if (!all && changed.empty()) co_return text;
    const std::string variables = co_await variable_news(changed, all || changed.size() > most_read_singly);
    co_return text + variables;
  }

  Task<std::string> variable_news(const std::set<std::string>& changed, bool all) {
    const Moment start = std::chrono::steady_clock::now();
    if (lease_ && lease_->state != Lease::State::Held) {
      version_ = -1;  // If the lease stays after all, the next look tells them all.
      co_return "";
    }
    const Leases::Claim claim(service_.context.leases, lease_);
    const LockedWorld world = co_await service_.worlds.open(world_);
    if (!world || world->row().number != topic_.first) co_return "";
    co_await world->start();
    Loop& loop = service_.context.loop;
    std::map<std::string, Value> values;
    if (std::exchange(version_, world->row().version) != world->row().version || all) {
      values = co_await loop.answer(world->runtime().variables());
    } else {
      for (const std::string& name : changed) {
        Value value = co_await loop.answer(world->runtime().get(name));
        values.emplace(name, std::move(value));
      }
    }
    const std::string json = co_await variables_text(service_.context, std::move(values));
    co_await world->flushed();
    const bool confirmed = co_await service_.context.leases.confirm(lease_, start);
    co_return confirmed ? event("variables", json) : "";
  }

  std::string story_news(const StoredWorld& world) {
    const StoredStory& story = service_.context.catalog.story(world.story);
    boost::json::object status{{"version", story.active},
                               {"error", story.name == default_story ? service_.file_error() : nullptr}};
    if (world.obstacle && world.judged == story.activation) status["held_back"] = true;
    const std::string now = boost::json::serialize(status);
    return std::exchange(story_, now) == now ? "" : event("story", now);
  }

  std::optional<VersionNumber> version_;  // The one whose variables it has been told.
  std::string story_;
};

HttpResponse stream_response(std::shared_ptr<EventStream> events) {
  HttpResponse response{.content_type = event_stream_type};
  response.stream = [events = std::move(events)](Stream& stream) { return events->serve(stream); };
  return response;
}

Task<HttpResponse> follow_flow(Exchange& exchange) {
  const StoredWorld world = co_await exchange.stored_world();
  const std::optional<FlowIdentity> identity = co_await identity_of(exchange.service, world.name, exchange.path.flow);
  if (!identity) throw no_such_flow(exchange.path);
  co_return stream_response(std::make_shared<FlowStream>(exchange, world.number));
}

Task<HttpResponse> follow_world(Exchange& exchange) {
  co_await exchange.start_world();
  co_return stream_response(std::make_shared<WorldStream>(exchange, exchange.world().row().number));
}

Task<HttpResponse> follow_server(Exchange& exchange) {
  co_return stream_response(std::make_shared<HistoryStream>(exchange, 0));
}

}  // namespace

std::vector<Route> stream_routes() {
  const Field after{"after", "integer", "Replay what followed the event with this id. Last-Event-ID overrides it."};
  // clang-format off
  return {
      {"GET", "/v1/worlds/{world}/flows/{flow}/events", "follow_flow", Access::Player, follow_flow,
       "Follow a flow's turns, from its latest.", "text/event-stream", {after}},
      {"GET", "/v1/worlds/{world}/events", "follow_world", Access::Admin, follow_world,
       "Follow a world's turns, variables and collected handles.", "text/event-stream", {after}},
      {"GET", "/v1/events", "follow_server", Access::Admin, follow_server,
       "Follow the turns, collected handles, moves and deletions of every world.", "text/event-stream", {after}},
  };
  // clang-format on
}

}  // namespace troupe::server
