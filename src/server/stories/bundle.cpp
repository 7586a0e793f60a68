#include "stories/bundle.hpp"

#include <algorithm>
#include <set>

#include <boost/json.hpp>
#include <fmt/core.h>

#include "refusal.hpp"

namespace troupe::server {
namespace {

const std::map<std::string, WorldPolicy, std::less<>>& scopes() {
  static const std::map<std::string, WorldPolicy, std::less<>> all{
      {"isolated", WorldPolicy::isolated()}, {"globals", WorldPolicy::globals()}, {"shared", WorldPolicy::shared()}};
  return all;
}

void read_names(const boost::json::object& given, std::string_view member, std::vector<std::string>& names) {
  if (!given.contains(member)) return;
  names.clear();
  for (const boost::json::value& name : given.at(member).as_array()) {
    if (!name.is_string()) throw bad_request(fmt::format("'{}' must be an array of names", member));
    names.emplace_back(name.get_string());
  }
}

boost::json::value sorted_names(const std::vector<std::string>& names) {
  return boost::json::value_from(std::set(names.begin(), names.end()));
}

}  // namespace

Settings Settings::from(const Options& options) {
  const auto scope = std::ranges::find_if(scopes(), [&](const auto& each) {
    return each.second.variables == options.policy.variables && each.second.counts == options.policy.counts;
  });
  return {scope->first, options.cues, options.asyncs, options.fallbacks, options.kinds, options.recover_at};
}

void Settings::read(const boost::json::object& given) {
  if (given.contains("scope")) scope = given.at("scope").as_string();
  if (!scopes().contains(scope)) throw bad_request("'scope' must be isolated, globals or shared");
  read_names(given, "cues", cues);
  read_names(given, "asyncs", asyncs);
  read_names(given, "fallbacks", fallbacks);
  read_names(given, "kinds", kinds);
  if (given.contains("recover_at")) recover_at = given.at("recover_at").as_string();
}

boost::json::object Settings::to_json() const {
  return {{"scope", scope},
          {"cues", sorted_names(cues)},
          {"asyncs", sorted_names(asyncs)},
          {"fallbacks", sorted_names(fallbacks)},
          {"kinds", sorted_names(kinds)},
          {"recover_at", recover_at}};
}

WorldPolicy Settings::policy() const { return scopes().at(scope); }

bool Settings::has_kind(std::string_view kind) const { return std::ranges::find(kinds, kind) != kinds.end(); }

Bundle Bundle::from_text(std::string_view text) {
  boost::json::parse_options options;
  options.allow_invalid_utf8 = true;  // What a file may hold is for the compiler to say.
  const boost::json::value json = boost::json::parse(text, {}, options);
  Bundle bundle{std::string(json.at("main").as_string()),
                boost::json::value_to<std::map<std::string, std::string>>(json.at("files"))};
  bundle.settings.read(json.as_object());
  if (const boost::json::value* translations = json.as_object().if_contains("translations"))
    bundle.translations = boost::json::value_to<std::map<std::string, std::string>>(*translations);
  return bundle;
}

std::string Bundle::to_text() const {
  boost::json::object json = settings.to_json();
  json["main"] = main;
  json["files"] = boost::json::value_from(files);
  if (!translations.empty()) json["translations"] = boost::json::value_from(translations);
  return boost::json::serialize(json);
}

}  // namespace troupe::server
