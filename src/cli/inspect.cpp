#include "inspect.hpp"

#include <boost/json/serialize.hpp>
#include <boost/json/value_from.hpp>
#include <fmt/core.h>

#include <troupe/save.hpp>

#include "terminal.hpp"

namespace troupe::cli {
namespace {

std::string state_text(const SavedState& state) {
  std::string text;
  for (const auto& [name, value] : state.variables) text += fmt::format("  {} = {}\n", name, value);
  return text + fmt::format("  counts: {}\n", state.counts);
}

std::string summary_text(const SaveSummary& summary) {
  std::string text = fmt::format("format: {}\n", summary.format);
  if (summary.world) text += "world\n" + state_text(*summary.world);
  for (const SavedFlow& flow : summary.flows) {
    text += fmt::format("flow {}{}: {} at turn {}\n", static_cast<std::uint64_t>(flow.id),
                        flow.key.empty() ? "" : " '" + flow.key + "'", to_string(flow.status), flow.turn);
    text += state_text(flow.state);
    for (const std::string& choice : flow.choices) text += fmt::format("  choice: {}\n", choice);
  }
  for (const auto& [kind, count] : summary.recipes) text += fmt::format("recipes of {}: {}\n", kind, count);
  return text;
}

boost::json::object state_json(const SavedState& state) {
  return {{"variables", boost::json::value_from(state.variables)}, {"counts", state.counts}};
}

boost::json::object summary_json(const SaveSummary& summary) {
  boost::json::array flows;
  for (const SavedFlow& flow : summary.flows) {
    flows.push_back(boost::json::object{{"id", static_cast<std::uint64_t>(flow.id)},
                                        {"key", flow.key},
                                        {"status", to_string(flow.status)},
                                        {"turn", flow.turn},
                                        {"choices", boost::json::value_from(flow.choices)},
                                        {"state", state_json(flow.state)}});
  }
  boost::json::object all{
      {"format", summary.format}, {"flows", flows}, {"recipes", boost::json::value_from(summary.recipes)}};
  if (summary.world) all["world"] = state_json(*summary.world);
  return all;
}

std::string preview_text(const LoadResult& result) {
  std::string text;
  for (const std::string& line : result.adjustments()) text += "  kept: " + line + '\n';
  const std::vector<std::string> losses = result.losses();
  for (const std::string& line : losses) text += "  lost: " + line + '\n';
  return text + (losses.empty() ? "  nothing is lost\n" : "");
}

}  // namespace

int inspect(const InspectCommand& command) {
  const std::string save = read_save(command.save);
  const SaveSummary summary = naming_save(command.save, [&] { return summarize_save(save); });
  std::optional<LoadResult> preview;
  if (command.story) {
    const Story story = Story::load(*command.story);
    preview = naming_save(command.save, [&] { return preview_load(story, save, {}, command.policy); });
  }
  if (command.json) {
    boost::json::object all = summary_json(summary);
    if (preview) all["loaded"] = preview->to_json();
    write_out(boost::json::serialize(all) + '\n');
  } else {
    const std::string loading =
        preview ? fmt::format("loading into {}\n{}", command.story->string(), preview_text(*preview)) : "";
    const std::string_view caveat = preview && summary.format.starts_with("ink")
                                        ? "  a save of ink's shows an edit only if that moved the choices on offer\n"
                                        : "";
    write_out(harmless(summary_text(summary) + loading + std::string(caveat)));
  }
  if (!command.check || !preview || preview->losses().empty()) return 0;
  throw Error(ErrorCode::BadSave, fmt::format("{} would lose state in {}; first, {}", command.save.string(),
                                              command.story->string(), preview->losses().front()));
}

}  // namespace troupe::cli
