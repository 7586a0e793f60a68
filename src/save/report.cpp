// A load's result, as sentences and as JSON.

#include <algorithm>
#include <map>
#include <span>

#include <boost/json/value_from.hpp>
#include <fmt/format.h>

#include <troupe/save.hpp>

namespace troupe {
namespace {

namespace json = boost::json;

std::string flow_name(const FlowReport& flow) {
  return flow.key.empty() ? fmt::format("flow {}", static_cast<std::uint64_t>(flow.flow))
                          : fmt::format("flow '{}'", flow.key);
}

json::array each_as_json(const auto& items, const auto& convert) {
  json::array all;
  for (const auto& item : items) all.push_back(convert(item));
  return all;
}

json::object token_json(const Handle& token) { return {{"kind", token.kind()}, {"id", token.id()}}; }

json::object flow_json(const FlowReport& flow) {
  json::object object{{"flow", static_cast<std::uint64_t>(flow.flow)},
                      {"key", flow.key},
                      {"resumed", flow.resumed},
                      {"approximate", flow.approximate},
                      {"dropped_choices", json::value_from(flow.dropped_choices)},
                      {"added_choices", json::value_from(flow.added_choices)},
                      {"moved_effects", json::value_from(flow.moved_effects)}};
  if (flow.approximate) object["place"] = flow.place;
  if (!flow.resumed) object["reason"] = flow.reason;
  if (!flow.knot.empty()) object["knot"] = flow.knot;
  return object;
}

}  // namespace

std::vector<std::string> LoadResult::losses() const {
  std::vector<std::string> lines;
  const auto add = [&](const auto& items, std::string_view sentence) {
    for (const auto& item : items) lines.push_back(fmt::format(fmt::runtime(sentence), to_string(Value(item))));
  };
  add(report.unknown_variables, "the variable '{0}' is not in this story; if it was renamed, add #@was({0})");
  add(report.unresolved_renames,
      "the rename {} cannot be followed; give each old name one new name that is not in use");
  for (const ScopeChange& change : report.scope_changes) {
    if (change.now == Scope::World)
      lines.push_back(
          fmt::format("the variable '{}' is now World, so the flows' own values are not used", change.variable));
  }
  add(report.reset_variables, "the variable '{}' held a divert to something that is gone, and takes its default");
  add(report.inexact_variables,
      "'{}' held a whole number that does not fit in 32 bits, and now holds the nearest float");
  add(report.dropped_counts, "the count of {} has no place in this story");
  add(report.dropped_list_items, "the list item '{}' is gone, and is left out of saved lists");
  for (const FlowReport& flow : report.flows) {
    if (!flow.resumed) lines.push_back(fmt::format("{} cannot resume: {}", flow_name(flow), flow.reason));
    for (const std::string& text : flow.dropped_choices)
      lines.push_back(fmt::format("{} no longer offers the choice '{}'", flow_name(flow), text));
    for (const std::string& sentence : flow.moved_effects)
      lines.push_back(fmt::format("for {}, {}", flow_name(flow), sentence));
  }
  std::map<std::string, std::string> causes;
  for (const HandleFailure& failure : rehydration.failures)
    causes.emplace(to_string(Value(failure.token)), fmt::format(" ({})", failure.message));
  for (const Handle& token : rehydration.dead_by_resolve) {
    const std::string name = to_string(Value(token));
    lines.push_back(fmt::format("{} is dead: its kind could not resolve it{}", name, causes[name]));
  }
  add(rehydration.dead_by_unregistered_kind, "{} is dead: its kind is not registered");
  add(rehydration.unsaved, "{} is held by a resource, and its own recipe is missing; save the two together");
  return lines;
}

std::vector<std::string> LoadResult::adjustments() const {
  std::vector<std::string> lines;
  lines.reserve(report.renamed_variables.size());
  for (const Rename& rename : report.renamed_variables)
    lines.push_back(fmt::format("the variable '{}' is now '{}'", rename.from, rename.to));
  for (const ScopeChange& change : report.scope_changes) {
    if (change.now == Scope::Local)
      lines.push_back(
          fmt::format("the variable '{}' is now Local, and each flow takes the world's value", change.variable));
  }
  for (const std::string& count : report.approximate_counts)
    lines.push_back(fmt::format("a count is kept across an edit: that of {}", count));
  for (const FlowReport& flow : report.flows) {
    if (flow.approximate)
      lines.push_back(fmt::format("{} resumes at a place that was edited: {}", flow_name(flow), flow.place));
    for (const std::string& text : flow.added_choices)
      lines.push_back(fmt::format("{} now also offers the choice '{}'", flow_name(flow), text));
  }
  for (const std::string& thing : report.restored)
    lines.push_back(fmt::format("{} was carried along, and is back in use", thing));
  if (!report.carried.empty()) {
    constexpr std::size_t most_named = 5;
    const std::span named = std::span(report.carried).first(std::min(report.carried.size(), most_named));
    const std::size_t more = report.carried.size() - named.size();
    lines.push_back(fmt::format("later saves will carry along {}{}", fmt::join(named, "; "),
                                more > 0 ? fmt::format("; and {} more", more) : ""));
  }
  return lines;
}

json::object LoadResult::to_json() const {
  const auto rename = [](const Rename& one) { return json::object{{"from", one.from}, {"to", one.to}}; };
  const auto change = [](const ScopeChange& one) {
    return json::object{{"variable", one.variable}, {"now", one.now == Scope::World ? "world" : "local"}};
  };
  const auto failure = [](const HandleFailure& one) {
    return json::object{{"token", token_json(one.token)}, {"message", one.message}};
  };
  return {{"report", json::object{{"unknown_variables", json::value_from(report.unknown_variables)},
                                  {"renamed_variables", each_as_json(report.renamed_variables, rename)},
                                  {"unresolved_renames", json::value_from(report.unresolved_renames)},
                                  {"scope_changes", each_as_json(report.scope_changes, change)},
                                  {"reset_variables", json::value_from(report.reset_variables)},
                                  {"dropped_counts", json::value_from(report.dropped_counts)},
                                  {"approximate_counts", json::value_from(report.approximate_counts)},
                                  {"dropped_list_items", json::value_from(report.dropped_list_items)},
                                  {"inexact_variables", json::value_from(report.inexact_variables)},
                                  {"carried", json::value_from(report.carried)},
                                  {"restored", json::value_from(report.restored)},
                                  {"flows", each_as_json(report.flows, flow_json)}}},
          {"rehydration",
           json::object{{"rebound", each_as_json(rehydration.rebound, token_json)},
                        {"dead_by_resolve", each_as_json(rehydration.dead_by_resolve, token_json)},
                        {"dead_ephemeral", each_as_json(rehydration.dead_ephemeral, token_json)},
                        {"dead_by_unregistered_kind", each_as_json(rehydration.dead_by_unregistered_kind, token_json)},
                        {"unsaved", each_as_json(rehydration.unsaved, token_json)},
                        {"failures", each_as_json(rehydration.failures, failure)}}}};
}

}  // namespace troupe
