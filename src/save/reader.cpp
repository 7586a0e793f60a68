#include "save/reader.hpp"

#include <algorithm>
#include <deque>
#include <map>

#include <boost/json/serialize.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <fmt/core.h>

#include "save/cues.hpp"
#include "save/flow_place.hpp"
#include "save/format.hpp"
#include "save/ink_import.hpp"
#include "save/plain_variables.hpp"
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
  /// Ink's own saves are `unscoped`.
  Reader(const Stage& stage, const vm::Rules& flow_rules, const Field& save, const LoadOptions& options,
         const Live& live, bool unscoped)
      : rules_(stage.rules),
        flow_rules_(flow_rules),
        save_(save),
        options_(options),
        live_(live),
        unscoped_(unscoped),
        translator_(stage, save, options.renames),
        recovery_(recovery_knot(stage.identities.program, options.recovery_knot)) {}

  Loaded world() {
    save_.require(!suspended_of(save_), "has 'suspended', and no 'flow'");
    require_whole(save_);
    read_shared(std::array{SavedPart{save_, translator_}});
    if (const auto flows = save_.find("flows")) loaded_.flows.reserve(flows->size());
    save_.each_in("flows", [&](const Field& saved) { read_flow_of_world(saved); });
    return finish();
  }

  /// `plain` has the cells that were taken out of the save before it was parsed.
  Loaded flow(std::vector<CellValue> plain = {}) {
    read_flow(save_, std::move(plain)).stale = true;
    return finish();
  }

  /// Each of `versions` is the entries that one version of the story wrote.
  Loaded entries(const std::deque<ParsedSave>& versions) {
    std::deque<Translator> translators;
    std::vector<SavedPart> parts;
    parts.reserve(versions.size());
    for (const ParsedSave& one : versions)
      parts.push_back({one.top(), translators.emplace_back(translator_.stage, one.top(), options_.renames)});
    read_shared(parts);
    return finish();
  }

  Findings findings;

private:
  static void require_whole(const Field& state) {
    for (const std::string_view name : {"globals", "visits", "turns"}) (void)state[name];
    for (const std::string_view name : fixed_counter_names) (void)state[name];
  }

  void read_shared(std::span<const SavedPart> parts) {
    Carrier carrier;
    CellReader reader(rules_, Scope::World, unscoped_, findings, carrier);
    reader.read(parts);
    loaded_.world = std::move(reader.cells);
    if (!options_.drop_carried) loaded_.carried = carrier.finish();
    for (const CellValue& loaded : reader.inherited) store_local(inherited_, loaded);
    for (const SavedPart& part : parts) {
      if (const auto spawned = part.state.find("spawned"))
        loaded_.spawned = spawned->number<std::uint64_t>(0, greatest_number);
    }
    has_world_ = true;
  }

  /// A flow keeps only what differs from the defaults.
  void store_local(vm::State& local, const CellValue& loaded) const {
    const bool needless = loaded.cell < rules_.globals
                              ? same(loaded.value, local.variable(loaded.cell, rules_.script.defaults))
                              : loaded.value.as_int() == 0;
    if (!needless) store(rules_, local, loaded);
  }

  void read_flow_of_world(const Field& saved) {
    const FlowId last = loaded_.flows.empty() ? FlowId{} : loaded_.flows.back().id;
    const Field header = saved["flow"];
    const LoadedFlow& flow = read_flow(saved);
    header.require(flow.id > last, "must have a greater id than the flow before it");
    header.require(flow.key.empty() || keys_.insert(flow.key).second, "has the key of another flow");
  }

  LoadedFlow& read_flow(const Field& saved, std::vector<CellValue> plain = {}) {
    require_whole(saved);
    LoadedFlow& flow = loaded_.flows.emplace_back(LoadedFlow{.state = {.local = inherited_}});
    Carrier carrier;
    CellReader reader(flow_rules_, Scope::Local, unscoped_, findings, carrier);
    reader.cells = std::move(plain);
    reader.read(std::array{SavedPart{saved, translator_}});
    for (const CellValue& loaded : reader.cells) store_local(flow.state.local, loaded);

    if (const auto header = saved.find("flow")) {
      flow.id = FlowId{(*header)["id"].number<std::uint64_t>(1, greatest_number)};
      if (const auto key = header->find("key")) flow.key = key->text();
      flow.state.answers = (*header)["turn"].number<std::uint64_t>(0, greatest_number);
    }
    std::optional<vm::Rehearsal> rehearsal;
    const auto rehearse = [&]() -> vm::Rehearsal& { return rehearsal ? *rehearsal : begin_rehearsal(flow, rehearsal); };
    loaded_.report.flows.push_back(
        read_flow_place({saved, translator_}, flow, {recovery_, findings, carrier, std::ref(rehearse)}));
    if (const auto& notes = rules_.script.program.notes; notes && !notes->variables.empty())
      rehearse().note_variables(flow.state);
    if (!options_.drop_carried) flow.state.local.carried = carrier.finish(flow.state.answers);
    return flow;
  }

  vm::Rehearsal& begin_rehearsal(const LoadedFlow& flow, std::optional<vm::Rehearsal>& rehearsal) {
    if (!version_ && has_world_) {
      vm::WorldState world;
      for (const CellValue& loaded : loaded_.world) store(rules_, world.state, loaded);
      version_ = std::make_shared<vm::Version>(vm::Version::of(world, rules_));
    } else if (!version_ && live_.world) {
      version_ = live_.world();
    }
    vm::State local = flow.state.local;
    // A preview that knows no policy takes every cell for a flow's own.
    for (const CellValue& loaded : &flow_rules_ != &rules_ ? std::span(loaded_.world) : std::span<CellValue>()) {
      if (flow_rules_.scopes[loaded.cell] == Scope::Local) store_local(local, loaded);
    }
    const auto ask = [&](vm::Machine& machine) { return live_.ask_host && live_.ask_host(machine, flow); };
    return rehearsal.emplace(flow_rules_, local, version_, ask);
  }

  void read_recipes() {
    boost::unordered_flat_set<vm::Token> seen;
    save_.each_member_in("handles", [&](std::string_view kind, const Field& recipes) {
      const detail::KindId kind_id = detail::kind_id(kind);
      recipes.each([&](const Field& recipe) {
        const vm::Token token{kind_id, recipe["id"].number<std::uint64_t>(0, greatest_number)};
        const Field key = recipe["key"];
        if (seen.insert(token).second) loaded_.recipes.push_back({token, json::serialize(key.json().to_value())});
      });
    });
    for (const Recipe& recipe : options_.recipes) {
      const vm::Token token = detail::HandleAccess::token(recipe.token);
      if (recipe.key && token.id <= greatest_number && seen.insert(token).second)
        loaded_.recipes.push_back({token, *recipe.key});
    }
    add_held_tokens(loaded_.tokens, loaded_.recipes);
    std::erase_if(loaded_.recipes,
                  [&](const SavedRecipe& recipe) { return !std::ranges::binary_search(loaded_.tokens, recipe.token); });
  }

  Loaded finish() {
    for (const CellValue& loaded : loaded_.world) add_tokens(loaded.value, loaded_.tokens);
    if (loaded_.carried) add_tokens(loaded_.carried->handles, loaded_.tokens);
    for (const LoadedFlow& flow : loaded_.flows) {
      flow.state.add_tokens(loaded_.tokens);
      loaded_.spawned = std::max(loaded_.spawned, static_cast<std::uint64_t>(flow.id));
    }
    loaded_.cues = read_cues(save_, loaded_.tokens);
    sort_distinct(loaded_.tokens);
    read_recipes();
    if (!options_.renames.empty()) {
      const std::vector<std::string>& dead_ends = translator_.places.renames().dead_ends;
      findings.unresolved_renames.insert(dead_ends.begin(), dead_ends.end());
    }
    if (options_.drop_carried) findings.carried.clear();
    findings.copy_to(loaded_.report);
    return std::move(loaded_);
  }

  const vm::Rules& rules_;
  const vm::Rules& flow_rules_;
  const Field& save_;
  const LoadOptions& options_;
  const Live& live_;
  bool unscoped_;
  Translator translator_;
  ContainerId recovery_;
  vm::State inherited_;  // What was the world's and is now each flow's own.
  bool has_world_ = false;
  std::shared_ptr<const vm::Version> version_;  // Of the world that the flows will be in, once a rehearsal needs it.
  boost::unordered_flat_set<std::string> keys_;
  Loaded loaded_;
};

/// Parses a save, turns one of ink's into Troupe's, and has `read(reader, save)` take it from there.
Loaded with_reader(const Stage& stage, const vm::Rules& flow_rules, std::string_view text, const LoadOptions& options,
                   const Live& live, InkFlows flows, const auto& read) {
  const ParsedSave parsed(text, options.limits, stage.rules.limits.collection_depth);
  if (!parsed.is_inks()) return read(Reader(stage, flow_rules, parsed.top(), options, live, false), parsed.top());
  ImportedSave imported = import_ink_save(stage.identities, parsed.top(), flows);
  const ParsedSave converted(imported.json, no_limits, 0);
  Reader reader(stage, flow_rules, converted.top(), options, live, true);
  reader.findings = std::move(imported.findings);
  return read(std::move(reader), converted.top());
}

bool is_of_one_flow(const Field& save) { return !save.find("flows") && save.find("flow"); }

/// The entries that one version of a story wrote, as one save.
class MergedEntries {
public:
  explicit MergedEntries(const Field& first) : tables_(first) {}

  void add(const Field& entry) {
    tables_.add_all(entry);
    entry.each_member([&](std::string_view name, const Field& part) {
      json::value& merged = members_[name];
      if (merged.is_object()) {
        for (const story::Json& member : part.members()) merged.get_object()[member.key()] = member.to_value();
      } else if (merged.is_array()) {
        part.each([&](const Field& count) { merged.get_array().push_back(count.json().to_value()); });
      } else {
        merged = part.json().to_value();
      }
    });
  }

  std::string take() {
    for (auto& table : tables_.to_json()) members_[table.key()] = std::move(table.value());
    return json::serialize(members_);
  }

private:
  Tables tables_;
  json::object members_;
};

}  // namespace

void store(const vm::Rules& rules, vm::State& state, const CellValue& loaded) {
  if (loaded.cell < rules.globals) {
    state.variables.edit(loaded.cell, rules.script.defaults) = loaded.value;
  } else {
    state.counters.edit(loaded.cell - rules.globals, {}) = loaded.value.as_int();
  }
}

Loaded read_world(const Stage& stage, std::string_view save, const LoadOptions& options, const Live& live) {
  return with_reader(stage, stage.rules, save, options, live, InkFlows::All, [](Reader&& reader, const Field& parsed) {
    if (is_of_one_flow(parsed)) {
      throw Error(ErrorCode::BadSave,
                  "the save is of one flow, and not of a world; give it to load_flow_state or spawn_saved");
    }
    return reader.world();
  });
}

Loaded read_flow(const Stage& stage, std::string_view save, const LoadOptions& options, const Live& live) {
  const auto read = [&](std::string_view text, std::vector<CellValue> plain) {
    return with_reader(
        stage, stage.rules, text, options, live, InkFlows::Current, [&](Reader&& reader, const Field& parsed) {
          if (parsed.find("flows"))
            throw Error(ErrorCode::BadSave, "the save is of a whole world, and not of one flow; load it into a world");
          return reader.flow(std::move(plain));
        });
  };
  std::optional<SplitSave> split =
      save.size() <= options.limits.file_bytes ? split_plain_variables(stage, save) : std::nullopt;
  if (!split) return read(save, {});
  try {
    return read(split->rest, std::move(split->cells));
  } catch (const Error&) {
    // Only the whole text gives the right line and column.
    const ParsedSave whole(save, options.limits, stage.rules.limits.collection_depth);
    throw;
  }
}

Loaded read_any(const Stage& stage, const vm::Rules& flow_rules, std::string_view save, const LoadOptions& options) {
  return with_reader(stage, flow_rules, save, options, {}, InkFlows::All, [](Reader&& reader, const Field& parsed) {
    return is_of_one_flow(parsed) ? reader.flow() : reader.world();
  });
}

Loaded read_entries(const Stage& stage, std::span<const std::string> entries, const LoadOptions& options,
                    const std::shared_ptr<const vm::Carried>& carrying) {
  std::map<std::string, MergedEntries> by_story;
  bool any_carried = false;
  const auto add = [&](std::string_view text, const LoadLimits& limits) {
    const ParsedSave parsed(text, limits, stage.rules.limits.collection_depth);
    const Field& entry = parsed.top();
    if (entry.find("flows") || entry.find("flow") || parsed.is_inks())
      throw Error(ErrorCode::BadSave, "one of the entries is a whole save; give only what save_entries gave");
    any_carried |= entry.find("carried").has_value();
    const auto digest = entry.find("story");
    by_story.try_emplace(std::string(digest ? digest->text() : ""), entry).first->second.add(entry);
  };
  for (const std::string& text : entries) add(text, options.limits);
  const std::string own = write_carried_entry(stage, any_carried ? nullptr : carrying).second.json;
  add(own, no_limits);

  // What this very story wrote goes last, since it is the newest.
  std::deque<std::string> texts;
  std::deque<ParsedSave> parts;
  for (const bool of_this_story : {false, true}) {
    for (auto& [digest, merged] : by_story) {
      if ((digest == stage.identities.digest) == of_this_story)
        parts.emplace_back(texts.emplace_back(merged.take()), no_limits, 0);
    }
  }
  return Reader(stage, stage.rules, parts.back().top(), options, {}, false).entries(parts);
}

}  // namespace troupe::save
