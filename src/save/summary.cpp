// What a save holds, as far as that can be told without its story.

#include <boost/json/serialize.hpp>
#include <fmt/core.h>

#include "save/flow_place.hpp"
#include "save/ink_import.hpp"
#include "save/parsed_save.hpp"
#include "save/suspended_flow.hpp"

namespace troupe {
namespace {

SavedState summarize_state(const save::Field& globals, std::size_t counts) {
  SavedState state{.counts = counts};
  globals.each_member([&](std::string_view name, const save::Field& value) {
    state.variables.emplace(name, boost::json::serialize(value.json().to_value()));
  });
  return state;
}

SavedState summarize_state(const save::Field& state) {
  return summarize_state(state["globals"], state["visits"].size() + state["turns"].size());
}

void add_choices(const save::Field& choices, SavedFlow& flow) {
  choices.each([&](const save::Field& choice) {
    const std::string_view text = vm::trimmed(choice["text"].text());
    if (!text.empty() && !choice.flag("withdrawn")) flow.choices.emplace_back(text);
  });
}

SavedFlow summarize_flow(const save::Field& saved) {
  const save::Field header = saved["flow"];
  const auto key = header.find("key");
  SavedFlow flow{.id = FlowId{header["id"].number<std::uint64_t>()},
                 .key = std::string(key ? key->text() : ""),
                 .status = save::read_status(header["status"]),
                 .turn = header["turn"].number<std::uint64_t>(),
                 .state = summarize_state(saved)};
  if (const auto suspended = save::suspended_of(saved)) add_choices((*suspended)["choices"], flow);
  return flow;
}

SaveSummary summarize_ink_save(const save::Field& saved) {
  SaveSummary summary{fmt::format("ink {}", saved["inkSaveVersion"].number<int>()),
                      summarize_state(saved["variablesState"],
                                      saved["visitCounts"].members().size() + saved["turnIndices"].members().size())};
  save::for_each_ink_flow(saved, [&](const save::InkFlow& flow) {
    summary.flows.push_back({FlowId{summary.flows.size() + 1}, std::string(flow.key), flow.status(), 1});
    add_choices(flow.state["currentChoices"], summary.flows.back());
  });
  return summary;
}

}  // namespace

SaveSummary summarize_save(std::string_view text, const LoadLimits& limits) {
  const save::ParsedSave parsed(text, limits, Limits{}.collection_depth);
  const save::Field& saved = parsed.top();
  if (parsed.is_inks()) return summarize_ink_save(saved);
  SaveSummary summary{fmt::format("Troupe {}", saved["version"].number<int>())};
  if (saved.find("flow")) {
    summary.flows.push_back(summarize_flow(saved));
  } else {
    summary.world = summarize_state(saved);
    saved.each_in("flows", [&](const save::Field& flow) { summary.flows.push_back(summarize_flow(flow)); });
  }
  saved.each_member_in("handles", [&](std::string_view kind, const save::Field& recipes) {
    summary.recipes.emplace(kind, recipes.size());
  });
  return summary;
}

}  // namespace troupe
