#include "worlds/turns.hpp"

#include <algorithm>
#include <array>

#include <boost/json.hpp>
#include <fmt/core.h>

#include <troupe/json.hpp>

namespace troupe::server {
namespace {

/// Enough for most turns, so that nothing is allocated but their text.
constexpr std::size_t usual_turn_bytes = 4096;

/// `json` points to a value or a string, or is a `boost::json::string_view`.
void append_json(std::string& out, auto json) {
  boost::json::serializer serializer;
  serializer.reset(json);
  std::array<char, usual_turn_bytes> buffer;
  while (!serializer.done()) out += serializer.read(buffer.data(), buffer.size());
}

std::string joined(std::initializer_list<std::string_view> parts) {
  std::size_t size = 0;
  for (const std::string_view part : parts) size += part.size();
  std::string text;
  text.reserve(size);
  for (const std::string_view part : parts) text += part;
  return text;
}

}  // namespace

TurnText::TurnText(Turn& turn, const std::vector<std::string>& ids) {
  turn.utterances.clear();
  std::array<unsigned char, usual_turn_bytes> buffer;
  boost::json::monotonic_resource memory(buffer.data(), buffer.size());
  const boost::json::array all = to_events(turn, &memory);
  for (const boost::json::value& event : all) {
    if (!events.empty()) events += ',';
    last_event = events.size();
    append_json(events, &event);
  }
  if (turn.may_expire) members += R"("may_expire":true,)";
  if (turn.interrupted > 0) members += fmt::format(R"("interrupted":{},)", turn.interrupted);
  if (ids.empty()) return;
  const boost::json::value listed = boost::json::array(ids.begin(), ids.end(), &memory);
  append_json(members += R"("choice_ids":)", &listed);
  members += ',';
}

void TurnText::add_call_id(std::string_view id) { members += fmt::format(R"("call_id":"{}",)", id); }

void TurnText::mark_rewound() { members += R"("rewound":true,)"; }

void TurnText::drop_lines() { events.erase(0, std::exchange(last_event, 0)); }

bool TurnText::ends_like(std::string_view body) const { return body.ends_with(events.substr(last_event) + "]}"); }

std::string TurnText::body(FlowNumber flow, std::int64_t turn, bool refused, std::string_view pick) const {
  return joined({R"({"flow":)", std::to_string(flow), R"(,"turn":)", std::to_string(turn),
                 refused ? R"(,"refused":true,)" : ",", pick, members, R"("events":[)", events, "]}"});
}

std::string pick_member(std::size_t number, const OfferedChoice& choice) {
  std::string member = joined({R"("pick":{"choice":)", std::to_string(number), R"(,"id":)"});
  append_json(member, boost::json::string_view(choice.id));
  append_json(member += R"(,"text":)", boost::json::string_view(choice.text));
  member += "},";
  return member;
}

std::optional<std::int64_t> choice_with_id(std::string_view body, std::string_view id) {
  const boost::json::value turn = parse_json(body);
  if (!turn.as_object().contains("choice_ids")) return std::nullopt;
  const boost::json::array& ids = turn.at("choice_ids").as_array();
  const auto* found = std::ranges::find(ids, boost::json::value(id));
  return found == ids.end() ? std::nullopt : std::optional(found - ids.begin() + 1);
}

HistoryEvent resumability_event(FlowNumber flow, bool unresumable) {
  return {unresumable ? "unresumable" : "resumed", fmt::format(R"({{"flow":{}}})", flow)};
}

std::string for_player(std::string body) {
  // A quote inside a string is escaped, so a body without these has no such event.
  const auto has = [&](std::string_view start) { return body.find(start) != std::string::npos; };
  if (!has(R"({"call":)") && !has(R"({"error":)") && !has(R"({"warning":)")) return body;
  boost::json::value turn = parse_json(body);
  turn.as_object().stable_erase("call_id");
  boost::json::array shown;
  for (boost::json::value& each : turn.at("events").as_array()) {
    boost::json::object& event = each.as_object();
    if (event.contains("call")) event.erase("arguments");
    if (event.contains("error")) event["error"] = "the story could not go on";
    if (!event.contains("warning")) shown.push_back(std::move(event));
  }
  turn.at("events") = std::move(shown);
  return boost::json::serialize(turn);
}

}  // namespace troupe::server
