#include "check_world.hpp"

#include <algorithm>
#include <cctype>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "stubs.hpp"

namespace troupe::cli {

std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char byte) {
    return std::isalnum(byte) != 0 || byte >= 0x80 ||
           std::string_view("+,-./:=@_").find(static_cast<char>(byte)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  // Windows knows only double quotes, and the others take these characters for their own inside those.
  if (word.find_first_of("\"$`!") == word.npos && !word.ends_with('\\')) return '"' + word + '"';
  return '\'' + boost::replace_all_copy(word, "'", "'\\''") + '\'';
}

std::string CheckWorld::flags() const {
  std::string text = flows ? fmt::format(" --flows {}", *flows) : "";
  if (!scope.empty()) text += " --scope " + scope;
  for (const std::string& start : starts) text += " --start " + shell_word(start);
  for (const std::string& stub : stubs) text += " --stub " + shell_word(stub);
  for (const std::string& assertion : assertions) text += " --assert " + shell_word(assertion);
  return text;
}

WorldBuilder<DirectWorld> CheckWorld::describe(const Story& story, CheckOptions& options) const {
  options.flows.resize(std::max<std::size_t>(flows.value_or(1), starts.size()));
  for (std::size_t index = 0; index < options.flows.size() && !starts.empty(); ++index)
    options.flows[index].knot = starts[std::min(index, starts.size() - 1)];
  options.assertions = assertions;
  options.stubs = parse_stub_lists(stubs);

  Stubs served;
  for (const auto& [name, values] : options.stubs) served[name] = {};
  WorldBuilder<DirectWorld> builder = direct(story);
  for (const ExternalInfo& external : unserved_externals(story, served)) {
    if (!external.result_used_at.empty()) options.stubs[external.name] = {};
  }
  serve_externals(builder, story, served).kind(Timer{}).policy(policy);
  return builder;
}

}  // namespace troupe::cli
