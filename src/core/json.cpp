#include <algorithm>
#include <cmath>
#include <limits>

#include <boost/json/serialize.hpp>
#include <fmt/core.h>

#include <troupe/json.hpp>

#include "story/json_document.hpp"
#include "story/read_real.hpp"

namespace troupe {
namespace {

namespace json = boost::json;

json::array json_strings(const std::vector<std::string>& strings, const json::storage_ptr& storage = {}) {
  json::array array(strings.begin(), strings.end(), storage);
  return array;
}

bool is_marker(std::string_view key) { return key.starts_with('$'); }

struct JsonWriter {
  json::value operator()(Null /*null*/) const { return nullptr; }
  json::value operator()(bool value) const { return value; }
  json::value operator()(std::int32_t value) const { return value; }
  json::value operator()(const std::string& text) const { return json::string(text); }
  json::value operator()(const DivertTarget& target) const { return json::object{{"$divert", target.path}}; }
  json::value operator()(const Handle& handle) const {
    return json::object{{"$handle", handle.kind()}, {"id", handle.id()}};
  }
  json::value operator()(const Record& record) const {
    return json::object{{"$record", record.type}, {"fields", to_json(record.fields)}};
  }
  json::value operator()(const Closure& closure) const {
    return json::object{{"$closure", closure.function}, {"arguments", (*this)(closure.arguments)}};
  }

  json::value operator()(float value) const {
    const std::string shortest = fmt::format("{}", std::isnan(value) ? std::abs(value) : value);
    if (!std::isfinite(value)) return json::object{{"$float", shortest}};
    // Widening 0.1f directly would give 0.10000000149011612.
    return story::read_real<double>(shortest);
  }

  json::value operator()(const List& list) const {
    json::object object{{"$list", json_strings(list.items)}};
    if (list.items.empty()) object["origins"] = json_strings(list.origins);
    return object;
  }

  json::value operator()(const Array& array) const {
    json::array members;
    members.reserve(array.size());
    for (const Value& member : array) members.push_back(to_json(member));
    return members;
  }

  json::value operator()(const Map& map) const {
    const bool plain = std::ranges::all_of(map, [](const auto& entry) {
      const std::string* key = std::get_if<std::string>(&entry.first);
      return key != nullptr && !is_marker(*key);
    });
    json::object object;
    for (const auto& [key, member] : map) {
      if (plain) {
        object[std::get<std::string>(key)] = to_json(member);
      } else {
        object.emplace("$map", json::array())
            .first->value()
            .get_array()
            .push_back(json::array{std::visit(*this, key), to_json(member)});
      }
    }
    return object;
  }
};

[[noreturn]] void refuse_json(const json::value& value, std::string_view cure) {
  constexpr std::size_t most_shown = 80;
  std::string text = json::serialize(value);
  if (text.size() > most_shown) text = value.is_object() ? "an object" : "a value";
  throw Error(ErrorCode::InvalidArgument, fmt::format("{} is not an ink value; {}", text, cure));
}

std::vector<std::string> strings_from_json(const json::value& array) {
  std::vector<std::string> strings;
  for (const json::value& text : array.as_array()) strings.emplace_back(text.as_string());
  return strings;
}

Array array_from_json(const json::array& members) {
  Array array;
  array.reserve(members.size());
  for (const json::value& member : members) array.push_back(value_from_json(member));
  return array;
}

template <class Members>
Members members_from_json(const json::object& object) {
  Members members;
  for (const auto& member : object) members.emplace(std::string(member.key()), value_from_json(member.value()));
  return members;
}

Map map_from_pairs(const json::array& pairs) {
  Map map;
  for (const json::value& pair : pairs) {
    const Value key = value_from_json(pair.at(0));
    map[key.is<std::int32_t>() ? MapKey(key.as<std::int32_t>()) : key.as<std::string>()] = value_from_json(pair.at(1));
  }
  return map;
}

/// Boost.JSON throws a `logic_error` or a `system_error` where a member is missing or of the wrong type.
Value marked_from_json(const json::object& object) {
  const auto text = [&](std::string_view key) { return std::string(object.at(key).as_string()); };
  if (object.contains("$list")) {
    const json::value* origins = object.if_contains("origins");
    return List{strings_from_json(object.at("$list")),
                strings_from_json(origins != nullptr ? *origins : json::array())};
  }
  if (object.contains("$divert")) return DivertTarget{text("$divert")};
  if (object.contains("$handle")) return Handle(text("$handle"), object.at("id").to_number<std::uint64_t>());
  if (object.contains("$map")) return map_from_pairs(object.at("$map").as_array());
  if (object.contains("$record")) {
    return Record{text("$record"), members_from_json<decltype(Record::fields)>(object.at("fields").as_object())};
  }
  if (object.contains("$closure")) return Closure{text("$closure"), array_from_json(object.at("arguments").as_array())};
  return std::stof(text("$float"));
}

Value object_from_json(const json::value& value) {
  const json::object& object = value.get_object();
  if (std::ranges::none_of(object, [](const auto& member) { return is_marker(member.key()); })) {
    return members_from_json<Map>(object);
  }
  try {
    return marked_from_json(object);
  } catch (const Error&) {
    throw;
  } catch (const std::exception&) {
    refuse_json(value, "a '$' key must make a whole $list, $divert, $handle, $map, $record, $closure or $float");
  }
}

json::object call_event(std::string_view kind, const std::string& name, const Array& arguments) {
  return {{kind, name}, {"arguments", JsonWriter{}(arguments)}};
}

}  // namespace

json::value parse_json(std::string_view text, const LoadLimits& limits) {
  story::require_utf8(text, ErrorCode::InvalidArgument);
  return story::JsonDocument(text, limits, ErrorCode::InvalidArgument).root().to_value();
}

json::value to_json(const Value& value) { return std::visit(JsonWriter{}, value.variant()); }

json::object to_json(const std::map<std::string, Value>& variables) {
  json::object object(variables.size());
  for (const auto& [name, value] : variables) object[name] = to_json(value);
  return object;
}

Value value_from_json(const json::value& json) {
  switch (json.kind()) {
  case json::kind::null: break;
  case json::kind::bool_: return json.get_bool();
  case json::kind::int64: return json.get_int64();
  case json::kind::uint64: return json.get_uint64();
  case json::kind::double_:
    if (std::isinf(static_cast<float>(json.get_double()))) refuse_json(json, "floats have 32 bits");
    return json.get_double();
  case json::kind::string: return std::string(json.get_string());
  case json::kind::array: return array_from_json(json.get_array());
  case json::kind::object: return object_from_json(json);
  }
  return {};
}

json::value to_json(const Utterance& said) { return json::object{{"id", said.id}, {"variant", said.variant}}; }

json::array to_events(const Turn& turn, const json::storage_ptr& storage) {
  json::array events(storage);
  events.reserve(turn.cues.size() + turn.lines.size() + turn.warnings.size() + 1);
  const auto tagged = [&](std::string_view name, const std::string& text, const std::vector<std::string>& tags) {
    json::object event(2, storage);
    event.emplace(name, text);
    event.emplace("tags", json_strings(tags, storage));
    return event;
  };
  auto cue = turn.cues.begin();
  auto said = turn.utterances.begin();
  const auto with_utterances = [&](json::object event, Utterance::Of of, std::size_t index) {
    json::array all;
    for (; said != turn.utterances.end() && said->of == of && said->index == index; ++said)
      all.push_back(to_json(*said));
    if (!all.empty()) event["utterances"] = std::move(all);
    return event;
  };
  for (std::size_t index = 0; index <= turn.lines.size(); ++index) {
    for (; cue != turn.cues.end() && (cue->position <= index || index == turn.lines.size()); ++cue) {
      events.push_back(call_event("cue", cue->name, cue->arguments));
    }
    if (index == turn.lines.size()) break;
    const Line& line = turn.lines[index];
    events.push_back(with_utterances(tagged("line", line.text, line.tags), Utterance::Of::Line, index));
  }
  for (const std::string& warning : turn.warnings) events.push_back(json::object{{"warning", warning}});

  json::array choices(storage);
  choices.reserve(turn.choices.size());
  for (const Choice& choice : turn.choices)
    choices.push_back(with_utterances(tagged("text", choice.text, choice.tags), Utterance::Of::Choice, choices.size()));
  switch (turn.status) {
  case Status::Ready: break;
  case Status::Choosing:
    events.emplace_back(json::object_kind).get_object().emplace("choices", std::move(choices));
    break;
  case Status::Waiting: events.push_back(call_event("call", turn.call->name, turn.call->arguments)); break;
  case Status::Sleeping: events.push_back(json::object{{"sleeping", true}}); break;
  case Status::Ended: events.push_back(json::object{{"end", true}}); break;
  case Status::Faulted: events.push_back(json::object{{"error", turn.error}}); break;
  }
  return events;
}

}  // namespace troupe
