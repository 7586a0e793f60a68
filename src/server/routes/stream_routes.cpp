// Server-sent events. Each stream reads what is on the disk, so nothing is pushed that a crash could undo.

#include <algorithm>

#include <boost/json.hpp>
#include <fmt/core.h>

#include <troupe/json.hpp>

#include "routes/fields.hpp"

namespace troupe::server {
namespace {

constexpr std::int64_t most_replayed_turns = 10'000;
constexpr std::int64_t happenings_at_once = 1000;
/// A stream rests this long after each look, so that a busy world's news comes in batches.
constexpr std::chrono::milliseconds rest{20};
constexpr std::chrono::seconds heartbeat{10};

std::string event(std::string_view name, std::string_view data, std::optional<std::int64_t> id = {}) {
  return fmt::format("event: {}\n{}data: {}\n\n", name, id ? fmt::format("id: {}\n", *id) : "", data);
}

/// What one client has been told.
class Feed {
public:
  explicit Feed(const Exchange& exchange) : house_(exchange.house), world_(exchange.world), flow_(exchange.flow) {
    if (exchange.has("after")) after_ = exchange.number("after");
    if (const std::string& id = exchange.request.last_event_id; !id.empty()) {
      after_ = whole_number(id);
      if (!after_) throw bad_request("Last-Event-ID must be the id of one of this stream's events");
    }
    if (after_.value_or(0) < 0) throw bad_request("'after' cannot be negative");
  }

  Task<> serve(Stream& stream) {
    Audience::Seat seat(house_.audience, stream.signal(), world_, flow_);
    for (Moment last_write; stream.is_open();) {
      if (!std::exchange(seat.has_news, false)) {
        co_await stream.signal().wait();
        continue;
      }
      if (flow_ != 0 ? !house_.identity(world_, flow_) : !house_.store->has_world(world_))
        co_return co_await stream.write(event("deleted", "{}"));
      std::string text;
      if (flow_ != 0) {
        text = turns();
      } else {
        text = story_news() + happenings();
        seat.has_news |= behind_;
        text += co_await variables();
      }
      const Moment now = std::chrono::steady_clock::now();
      if (text.empty() && now - last_write > heartbeat) text = ":\n\n";
      if (!text.empty()) {
        last_write = now;
        co_await stream.write(std::move(text));
      }
      co_await house_.loop.pause(behind_ ? std::chrono::milliseconds() : rest);
    }
  }

private:
  std::string turns() {
    const std::vector<StoredTurn> news =
        house_.store->turns(flow_, after_.value_or(0), after_ ? most_replayed_turns : 1);
    std::string text;
    if (after_ && !news.empty() && news[0].number - 1 != *after_) text = event("gap", "{}");
    for (const StoredTurn& turn : news) {
      text += event("turn", turn.body, turn.number);
      after_ = turn.number;
    }
    return text;
  }

  std::string happenings() {
    const auto [first, last] = house_.store->history_span();
    std::string text;
    if (!after_ || *after_ > last) return event("ready", "{}", after_ = last);
    if (*after_ < first - 1) text = event("gap", "{}", after_ = first - 1);
    const std::vector<Happening> news = house_.store->history(world_, *after_, happenings_at_once);
    for (const Happening& happening : news) {
      text += event(happening.flow != 0 ? "turn" : "collected", happening.body, happening.position);
      after_ = happening.position;
    }
    behind_ = std::ssize(news) == happenings_at_once;
    // So that a quiet world sees no gap when other worlds' history is forgotten.
    if (!behind_) after_ = std::max(*after_, last);
    return text;
  }

  /// All of them at first, and then those that differ from what was last sent.
  Task<std::string> variables() {
    const Door::Visit visit = co_await house_.door.enter();
    const WorldPtr world = co_await house_.world(world_);
    const std::map<std::string, Value> now = co_await house_.loop.answer(world->world->variables());
    co_await house_.synced(world);
    boost::json::object all = to_json(now);
    boost::json::object changed;
    for (const auto& member : all) {
      const boost::json::value* sent = variables_ ? variables_->if_contains(member.key()) : nullptr;
      if (sent == nullptr || *sent != member.value()) changed.insert(member);
    }
    const bool first = !std::exchange(variables_, std::move(all));
    co_return first || !changed.empty() ? event("variables", boost::json::serialize(changed)) : "";
  }

  std::string story_news() {
    std::string now = boost::json::serialize(house_.story_status());
    return std::exchange(story_, now) == now ? "" : event("story", now);
  }

  House& house_;
  std::string world_;
  FlowNumber flow_;
  std::optional<std::int64_t> after_;
  bool behind_ = false;
  std::optional<boost::json::object> variables_;
  std::string story_;
};

Task<HttpResponse> open_stream(Exchange& exchange) {
  const auto feed = std::make_shared<Feed>(exchange);
  if (exchange.flow == 0) {
    co_await exchange.house.world(exchange.world);
  } else {
    // Loading it carries it over to an edited story.
    co_await exchange.lease();
  }
  co_await exchange.house.committer.synced();
  HttpResponse response{.content_type = "text/event-stream"};
  response.stream = [feed](Stream& stream) { return feed->serve(stream); };
  co_return response;
}

}  // namespace

std::vector<Route> stream_routes() {
  const Field after{"after", "integer", "Replay what followed the event with this id. Last-Event-ID overrides it."};
  // clang-format off
  return {
      {"GET", "/v1/worlds/{world}/flows/{flow}/events", "follow_flow", Access::Player, open_stream,
       "Follow a flow's turns, from its latest.", "text/event-stream", {after}},
      {"GET", "/v1/worlds/{world}/events", "follow_world", Access::Admin, open_stream,
       "Follow a world's turns, variables and collected handles.", "text/event-stream", {after}},
  };
  // clang-format on
}

}  // namespace troupe::server
