#include "worlds/wording.hpp"

#include <algorithm>
#include <cctype>

#include <boost/json.hpp>
#include <fmt/core.h>

#include <troupe/json.hpp>

#include "refusal.hpp"

namespace troupe::server {
namespace {

/// They come first, since a body is also known by how it ends.
constexpr std::string_view start_of_notes = R"({"notes":)";

}  // namespace

std::string with_notes(std::string_view body, const TurnNotes& notes) {
  const boost::json::object json{{"story", notes.story},
                                 {"version", notes.version},
                                 {"language", notes.language},
                                 {"texts", boost::json::value_from(notes.texts)}};
  return fmt::format("{}{},{}", start_of_notes, boost::json::serialize(json), body.substr(1));
}

bool has_notes(std::string_view body) { return body.starts_with(start_of_notes); }

NotedTurn::NotedTurn(std::string_view body) : body_(std::move(parse_json(body).as_object())) {
  if (!has_notes(body)) return;
  const boost::json::value& json = body_.at("notes");
  notes_ = {std::string(json.at("story").as_string()), json.at("version").as_int64(),
            std::string(json.at("language").as_string()),
            boost::json::value_to<std::vector<std::string>>(json.at("texts"))};
  body_.stable_erase("notes");
}

std::vector<NotedTurn::Text> NotedTurn::texts() {
  std::vector<Text> all;
  for (boost::json::value& each : body_.at("events").as_array()) {
    boost::json::object& event = each.as_object();
    if (event.contains("line")) all.push_back({&event, "line"});
    if (!event.contains("choices")) continue;
    for (boost::json::value& choice : event.at("choices").as_array()) all.push_back({&choice.as_object(), "text"});
  }
  if (boost::json::value* pick = body_.if_contains("pick")) all.push_back({&pick->as_object(), "text"});
  return all;
}

bool NotedTurn::fits(const Story& story) {
  if (notes_.texts.empty()) return false;
  const Text first = texts().at(0);
  return story.reword(first.holder->at(first.member).as_string(), "", notes_.texts.front()).exact;
}

std::string NotedTurn::word(const Story& story, std::string_view language) {
  const std::vector<Text> all = texts();
  notes_.texts.resize(all.size());
  for (auto notes = notes_.texts.begin(); const auto& [holder, member] : all) {
    const Reworded reworded = story.reword(holder->at(member).as_string(), language, *notes++);
    holder->at(member) = reworded.text;
    if (reworded.utterances.empty()) continue;
    boost::json::array& utterances = (*holder)["utterances"].emplace_array();
    for (const Utterance& said : reworded.utterances) utterances.push_back(to_json(said));
  }
  if (const std::string tag = story.nearest_language(language); !tag.empty()) body_["language"] = tag;
  return to_text();
}

std::string NotedTurn::to_text() const { return boost::json::serialize(body_); }

std::string checked_language(std::string_view tag) {
  constexpr std::size_t longest = 64;
  const auto plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_'; };
  if (tag.size() <= longest && std::ranges::all_of(tag, plain)) return std::string(tag);
  throw bad_request("'language' must be one tag, such as fr or pt-BR; or empty for the story's own");
}

}  // namespace troupe::server
