#include "save/cues.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include <boost/json/array.hpp>
#include <boost/json/object.hpp>
#include <boost/json/serialize.hpp>

#include "save/plain_value.hpp"
#include "vm/convert.hpp"

namespace troupe::save {
namespace {

constexpr std::array<std::string_view, 2> cue_receivers{"event", "function"};

void add_cue_tokens(const SavedCue& cue, std::vector<vm::Token>& tokens) {
  for (const Value& argument : cue.arguments) {
    with_handles(argument, [&](const Handle& handle) {
      tokens.push_back(detail::HandleAccess::token(handle));
      return handle;
    });
  }
}

}  // namespace

boost::json::value write_cue(const SavedCue& cue) {
  boost::json::object written{{"flow", static_cast<std::uint64_t>(cue.flow)}};
  if (!cue.key.empty()) written["key"] = cue.key;
  written["turn"] = cue.turn;
  written["name"] = cue.name;
  boost::json::array& arguments = written["arguments"].emplace_array();
  for (const Value& argument : cue.arguments) arguments.push_back(write_plain(argument));
  written["to"] = boost::json::string(cue_receivers.at(static_cast<std::size_t>(cue.to)));
  if (cue.woke) written["woke"] = true;
  return written;
}

SavedCue read_cue(const Field& saved, const Field& save) {
  SavedCue cue{.flow = FlowId{saved["flow"].number<std::uint64_t>(1)},
               .turn = saved["turn"].number<std::uint64_t>(),
               .name = std::string(saved["name"].text()),
               .to = static_cast<SavedCue::To>(saved["to"].one_of(cue_receivers)),
               .woke = saved.flag("woke")};
  if (const auto key = saved.find("key")) cue.key = key->text();
  saved["arguments"].each([&](const Field& argument) { cue.arguments.push_back(read_plain(argument, save)); });
  return cue;
}

void add_cues(Piece& piece, std::span<const SavedCue> cues) {
  if (cues.empty()) return;
  boost::json::array written;
  for (const SavedCue& cue : cues) {
    written.push_back(write_cue(cue));
    add_cue_tokens(cue, piece.tokens);
  }
  piece.json.append(R"(,"cues":)").append(boost::json::serialize(written));
  sort_distinct(piece.tokens);
}

std::vector<SavedCue> read_cues(const Field& save, std::vector<vm::Token>& tokens) {
  std::vector<SavedCue> cues;
  save.each_in("cues", [&](const Field& saved) { add_cue_tokens(cues.emplace_back(read_cue(saved, save)), tokens); });
  return cues;
}

Value with_handles(const Value& value, const std::function<Handle(const Handle&)>& replace) {
  const auto in_each = [&]<class Members>(Members& members) {
    for (auto& member : members) {
      if constexpr (std::same_as<Members, Array>)
        member = with_handles(member, replace);
      else
        member.second = with_handles(member.second, replace);
    }
  };
  const auto rebuild = [&]<class T>(T held) -> Value {
    if constexpr (std::same_as<T, Handle>) held = replace(held);
    if constexpr (detail::OneOf<T, Array, Map>) in_each(held);
    if constexpr (std::same_as<T, Record>) in_each(held.fields);
    if constexpr (std::same_as<T, Closure>) in_each(held.arguments);
    return held;
  };
  return std::visit(rebuild, value.variant());
}

}  // namespace troupe::save
