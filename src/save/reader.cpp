#include "save/reader.hpp"

#include <algorithm>

#include <boost/json/serialize.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <fmt/core.h>

#include "save/format.hpp"
#include "save/ink_import.hpp"
#include "save/suspended_flow.hpp"
#include "vm/convert.hpp"

namespace troupe::save {
namespace {

namespace json = boost::json;

/// Ids and turn numbers must leave room to count on, and survive JavaScript.
constexpr std::uint64_t greatest_number = (std::uint64_t{1} << 53) - 1;

ContainerId recovery_knot(const story::Program& program, const std::string& name) {
  if (name.empty()) return none;
  const ContainerId knot = program.find_target(name);
  if (knot == none)
    throw Error(ErrorCode::UnknownName, fmt::format("the story has no recovery knot '{}'; check its spelling", name));
  if (program.parameter_count(knot) == 0) return knot;
  throw Error(ErrorCode::InvalidArgument,
              fmt::format("the recovery knot '{}' takes arguments; name one that takes none", name));
}

class Reader {
public:
  Reader(const Stage& stage, const vm::Rules& flow_rules, const Field& save, const LoadOptions& options)
      : rules_(stage.rules),
        flow_rules_(flow_rules),
        program_(stage.identities.program),
        save_(save),
        options_(options),
        translator_(stage, save, options.renames),
        findings_(translator_.findings),
        recovery_(recovery_knot(program_, options.recovery_knot)) {}

  Findings& findings() { return findings_; }

  /// `unscoped` is for ink's own saves, which know no scopes.
  Loaded world(bool unscoped) {
    const auto flows = save_.find("flows");
    if (!flows && save_.find("flow")) return flow();
    save_.require(!save_.find("suspended"), "has 'suspended', and no 'flow'");
    require_whole(save_);
    read_shared(unscoped);
    if (flows) loaded_.flows.reserve(flows->size());
    save_.each_in("flows", [&](const Field& saved) { read_flow_of_world(saved); });
    return finish();
  }

  Loaded flow() {
    LoadedFlow& flow = add_flow();
    read_local(save_, flow.state.local);
    read_place(save_, flow);
    flow.stale = true;
    return finish();
  }

  Loaded entries() {
    read_shared(false);
    return finish();
  }

private:
  static void require_whole(const Field& state) {
    for (const std::string_view name : {"globals", "visits", "turns"}) (void)state[name];
    for (const std::string_view name : fixed_counter_names) (void)state[name];
  }

  /// Calls `take(cell)` for each cell of a `SaveState`. It returns false if the cell now has the other scope.
  void read_cells(const Field& state, const auto& take) {
    if (const auto globals = state.find("globals")) {
      globals->each_member([&](std::string_view name, const Field& saved) {
        const std::uint32_t global = translator_.variable(name, *globals);
        try {
          if (global != none) take(CellValue{global, translator_.value(saved)});
        } catch (const Lost&) {
          findings_.reset_variables.insert(program_.globals[global]);
        }
      });
    }
    for (const bool turns : {false, true})
      state.each_in(turns ? "turns" : "visits", [&](const Field& count) { read_count(count, turns, take); });
    for (std::uint32_t counter = 0; counter < story::FixedCounters; ++counter) {
      const auto saved = state.find(fixed_counter_names[counter]);
      if (!saved) continue;
      const auto number =
          counter == story::TurnCounter ? saved->number(0, INT32_MAX - 1) : saved->number<std::int32_t>();
      const bool taken = take(CellValue{rules_.counter_cell(counter), vm::Value::integer(number)});
      if (!taken && counter == story::TurnCounter && number != 0) findings_.dropped_counts.emplace("turn_index");
    }
  }

  void read_count(const Field& count, bool turns, const auto& take) {
    const Field id = count["id"];
    const auto path = translator_.edited() ? count.find("path") : std::nullopt;
    const std::int32_t stored = turns ? count["count"].number(0, INT32_MAX - 1) + 1 : count["count"].number(0);
    const Matcher::Match found = translator_.match(id, path ? std::optional(path->text()) : std::nullopt);
    const auto note = [&](std::set<std::string>& list) {
      const auto name = count.find("path");
      list.insert(name ? std::string(name->text()) : fmt::format("{} ({})", translator_.describe(id), id.text()));
    };
    if (found.mark == none) return note(findings_.dropped_counts);
    id.require(found.mark < program_.layout.size(), "must name a container");
    const story::ContainerCode& counters = program_.containers[found.mark];
    const std::uint32_t counter = turns ? counters.turns : counters.visits;
    if (counter == none) return;  // The story no longer asks for it.
    if (!take(CellValue{rules_.counter_cell(counter), vm::Value::integer(stored)}))
      return note(findings_.dropped_counts);
    if (found.approximate) note(findings_.approximate_counts);
  }

  void read_shared(bool unscoped) {
    read_cells(save_, [&](CellValue loaded) {
      const bool shared = rules_.scopes[loaded.cell] == Scope::World;
      if (!shared && !unscoped && loaded.cell < rules_.globals)
        findings_.scope_changes.insert({program_.globals[loaded.cell], Scope::Local});
      if (shared)
        loaded_.world.push_back(std::move(loaded));
      else
        store_local(inherited_, loaded);
      return true;
    });
    if (const auto spawned = save_.find("spawned"))
      loaded_.spawned = spawned->number<std::uint64_t>(0, greatest_number);
  }

  void read_local(const Field& state, vm::State& local) {
    require_whole(state);
    read_cells(state, [&](const CellValue& loaded) {
      const bool own = flow_rules_.scopes[loaded.cell] == Scope::Local;
      if (own) store_local(local, loaded);
      if (!own && loaded.cell < rules_.globals)
        findings_.scope_changes.insert({program_.globals[loaded.cell], Scope::World});
      return own;
    });
  }

  /// A flow keeps only what differs from the defaults.
  void store_local(vm::State& local, const CellValue& loaded) const {
    const bool needless = loaded.cell < rules_.globals
                              ? same(loaded.value, local.variable(loaded.cell, rules_.script.defaults))
                              : loaded.value.as_int() == 0;
    if (!needless) store(rules_, local, loaded);
  }

  LoadedFlow& add_flow() { return loaded_.flows.emplace_back(LoadedFlow{.state = {.local = inherited_}}); }

  void read_flow_of_world(const Field& saved) {
    const FlowId last = loaded_.flows.empty() ? FlowId{} : loaded_.flows.back().id;
    LoadedFlow& flow = add_flow();
    read_local(saved, flow.state.local);
    const Field header = saved["flow"];
    read_place(saved, flow);
    header.require(flow.id > last, "must have a greater id than the flow before it");
    header.require(flow.key.empty() || keys_.insert(flow.key).second, "has the key of another flow");
  }

  void read_place(const Field& saved, LoadedFlow& flow) {
    vm::FlowState& state = flow.state;
    const auto header = saved.find("flow");
    const auto suspended = saved.find("suspended");
    if (header) {
      flow.id = FlowId{(*header)["id"].number<std::uint64_t>(1, greatest_number)};
      if (const auto key = header->find("key")) flow.key = key->text();
      state.answers = (*header)["turn"].number<std::uint64_t>(0, greatest_number);
      state.status = read_status((*header)["status"]);
      state.said = read_transcript((*header)["said"]);
    }
    saved.require(suspended || state.status == Status::Ready || state.status >= Status::Ended,
                  "has a flow that is part way through a turn, and no 'suspended'");
    FlowReport& report = loaded_.report.flows.emplace_back(FlowReport{flow.id, flow.key});
    try {
      if (const auto wake = header ? header->find("wake") : std::nullopt) state.watch = read_watch(*wake);
      if (suspended) read_suspended_flow(translator_, *suspended, state, report);
      flow.stale = suspended && suspended->flag("stale");
      state.call_resumed = state.status == Status::Waiting;
    } catch (Lost& lost) {
      report = {flow.id, flow.key, false, false, std::move(lost.reason), {}, std::move(lost.knot)};
      abandon_place(state);
    }
    // The same index would now pick something else, so this has to be another turn.
    if (!report.resumed || !report.dropped_choices.empty()) ++state.answers;
  }

  std::unique_ptr<vm::Watch> read_watch(const Field& saved) {
    auto watch = std::make_unique<vm::Watch>(vm::Watch{translator_.value(saved["condition"])});
    if (const auto knot = saved.find("knot")) watch->knot = translator_.container(*knot);
    watch->every_time = saved.flag("every_time");
    watch->primed = !saved.flag("spent");
    return watch;
  }

  void abandon_place(vm::FlowState& state) const {
    state.choices.clear();
    state.said.clear();
    state.position.reset();
    if (state.watch && state.watch->knot == none) state.watch.reset();
    state.status = recovery_ != none ? Status::Ready : Status::Ended;
    if (recovery_ != none) state.position = std::make_unique<vm::Position>(vm::Position{.entering = recovery_});
  }

  void read_recipes() {
    boost::unordered_flat_set<vm::Token> wanted(loaded_.tokens.begin(), loaded_.tokens.end());
    save_.each_member_in("handles", [&](std::string_view kind, const Field& recipes) {
      const detail::KindId kind_id = detail::kind_id(kind);
      recipes.each([&](const Field& recipe) {
        const vm::Token token{kind_id, recipe["id"].number<std::uint64_t>(0, greatest_number)};
        const Field key = recipe["key"];
        if (wanted.erase(token) > 0) loaded_.recipes.push_back({token, json::serialize(key.json().to_value())});
      });
    });
    for (const Recipe& recipe : options_.recipes) {
      const vm::Token token = detail::HandleAccess::token(recipe.token);
      if (recipe.key && token.id <= greatest_number && wanted.erase(token) > 0)
        loaded_.recipes.push_back({token, *recipe.key});
    }
  }

  Loaded finish() {
    for (const CellValue& loaded : loaded_.world) add_tokens(loaded.value, loaded_.tokens);
    for (const LoadedFlow& flow : loaded_.flows) {
      flow.state.add_tokens(loaded_.tokens);
      loaded_.spawned = std::max(loaded_.spawned, static_cast<std::uint64_t>(flow.id));
    }
    sort_distinct(loaded_.tokens);
    read_recipes();
    translator_.finish();
    findings_.copy_to(loaded_.report);
    return std::move(loaded_);
  }

  const vm::Rules& rules_;
  const vm::Rules& flow_rules_;
  const story::Program& program_;
  const Field& save_;
  const LoadOptions& options_;
  Translator translator_;
  Findings& findings_;
  ContainerId recovery_;
  vm::State inherited_;  // What was the world's and is now each flow's own.
  boost::unordered_flat_set<std::string> keys_;
  Loaded loaded_;
};

/// Parses a save, turns one of ink's into Troupe's, and has `read(reader, save, imported)` take it from there.
Loaded with_reader(const Stage& stage, const vm::Rules& flow_rules, std::string_view text, const LoadOptions& options,
                   InkFlows flows, const auto& read) {
  const ParsedSave parsed(text, options.limits, stage.rules.limits.collection_depth);
  if (!parsed.is_inks()) return read(Reader(stage, flow_rules, parsed.top(), options), parsed.top(), false);
  ImportedSave imported = import_ink_save(stage.identities, parsed.top(), flows);
  const ParsedSave converted(imported.json, no_limits, 0);
  Reader reader(stage, flow_rules, converted.top(), options);
  reader.findings().dropped_counts = std::move(imported.dropped_counts);
  reader.findings().reset_variables = std::move(imported.reset_variables);
  return read(std::move(reader), converted.top(), true);
}

/// Adds an entry's members to those of the entries before it.
void merge_entry(json::object& whole, const Field& entry) {
  entry.each_member([&](std::string_view name, const Field& part) {
    json::value& merged = whole[name];
    if (name == "story") {
      merged = merged.is_null() || merged.get_string() == part.text() ? part.text() : "";
    } else if (merged.is_object()) {
      for (const story::Json& member : part.members()) merged.get_object()[member.key()] = member.to_value();
    } else if (merged.is_array()) {
      part.each([&](const Field& count) { merged.get_array().push_back(count.json().to_value()); });
    } else {
      merged = part.json().to_value();
    }
  });
}

}  // namespace

void store(const vm::Rules& rules, vm::State& state, const CellValue& loaded) {
  if (loaded.cell < rules.globals) {
    state.variables.edit(loaded.cell, rules.script.defaults) = loaded.value;
  } else {
    state.counters.edit(loaded.cell - rules.globals, {}) = loaded.value.as_int();
  }
}

Loaded read_world(const Stage& stage, std::string_view save, const LoadOptions& options) {
  return read_world(stage, stage.rules, save, options);
}

Loaded read_world(const Stage& stage, const vm::Rules& flow_rules, std::string_view save, const LoadOptions& options) {
  return with_reader(stage, flow_rules, save, options, InkFlows::All,
                     [](Reader&& reader, const Field& /*save*/, bool imported) { return reader.world(imported); });
}

Loaded read_flow(const Stage& stage, std::string_view save, const LoadOptions& options) {
  return with_reader(
      stage, stage.rules, save, options, InkFlows::Current, [](Reader&& reader, const Field& parsed, bool) {
        if (parsed.find("flows"))
          throw Error(ErrorCode::BadSave, "the save is of a whole world, and not of one flow; load it into a world");
        return reader.flow();
      });
}

Loaded read_entries(const Stage& stage, std::span<const std::string> entries, const LoadOptions& options) {
  json::object whole{{"version", save_format_version}};
  for (const std::string& text : entries)
    merge_entry(whole, ParsedSave(text, options.limits, stage.rules.limits.collection_depth).top());
  const std::string text = json::serialize(whole);
  const ParsedSave merged(text, no_limits, 0);
  const Field& save = merged.top();
  if (save.find("flows") || save.find("flow") || merged.is_inks())
    throw Error(ErrorCode::BadSave, "one of the entries is a whole save; give only what save_entries gave");
  return Reader(stage, stage.rules, save, options).entries();
}

}  // namespace troupe::save
