#include "save/cells.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "save/format.hpp"
#include "save/plain_value.hpp"
#include "save/stand_ins.hpp"

namespace troupe::save {
namespace {

std::optional<DefinitionId> variable_id(const Field& owner, std::string_view name) {
  const auto ids = owner.find("global_ids");
  const auto id = ids ? ids->find(name) : std::nullopt;
  const auto parsed = id ? parse_id(id->text()) : std::nullopt;
  if (id) id->require(parsed.has_value(), "must be an id such as $02_2473253812a959");
  return parsed;
}

/// Whether the story only ever replaces a variable's value, and never adds to it.
bool is_only_assigned(const story::Program& program, std::uint32_t global) {
  const auto adds_to_it = [&](const story::Instruction& first, const story::Instruction& second) {
    return (first.op == story::Op::Add && second.op == story::Op::SetGlobal && second.a == global) ||
           (second.op == story::Op::PushRef && second.b == global);
  };
  return std::ranges::adjacent_find(program.code, adds_to_it) == program.code.end();
}

std::string the_variable(std::string_view name) { return fmt::format("the variable '{}'", name); }

}  // namespace

void Findings::copy_to(LoadReport& report) const {
  const auto copy = [](const auto& from, auto& to) { to.assign(from.begin(), from.end()); };
  copy(unknown_variables, report.unknown_variables);
  copy(renamed_variables, report.renamed_variables);
  copy(unresolved_renames, report.unresolved_renames);
  copy(scope_changes, report.scope_changes);
  copy(reset_variables, report.reset_variables);
  copy(inexact_variables, report.inexact_variables);
  copy(dropped_counts, report.dropped_counts);
  copy(approximate_counts, report.approximate_counts);
  copy(dropped_list_items, report.dropped_list_items);
  copy(carried, report.carried);
  copy(restored, report.restored);
}

void CellReader::read(std::span<const SavedPart> parts) {
  constexpr std::size_t usual_cells = 64;
  cells.reserve(usual_cells);
  read_variables(parts);
  for (const SavedPart& part : parts) {
    read_counts(part.translator, part.state, false);
    read_fixed_counters(part.state);
  }
  for (const SavedPart& part : parts) {
    const auto carried = part.state.find("carried");
    if (!carried) continue;
    restore_variables(part, *carried);
    carried->each_in("places",
                     [&](const Field& some) { read_counts(part.translator.earlier(some["story"]), some, true); });
  }
  for (const auto& [global, whole] : partial_) {
    Translator& translator = parts.front().translator;
    const CellValue* held = given(global);
    const Value stand_in = translator.plain(held != nullptr ? held->value : rules_.script.defaults[global]);
    carrier_.add_variable(rules_.script.program.globals[global], {whole, stand_in});
    findings_.carried.insert("part of " + the_variable(rules_.script.program.globals[global]));
  }
}

CellValue* CellReader::given(vm::Cell cell) {
  for (; indexed_ < cells.size(); ++indexed_) given_[cells[indexed_].cell] = indexed_;
  const auto found = given_.find(cell);
  return found == given_.end() ? nullptr : &cells[found->second];
}

/// Names that the story still has go first, so that a rename never takes their variables.
void CellReader::read_variables(std::span<const SavedPart> parts) {
  const story::Names& globals = rules_.script.program.globals;
  bool any_unknown = false;
  for (const SavedPart& part : parts) {
    part.state.each_member_in("globals", [&](std::string_view name, const Field& value) {
      const std::uint32_t global = globals.find(name);
      any_unknown |= global == none;
      if (global != none) take_variable({part, name, value}, global);
    });
  }
  for (const SavedPart& part : any_unknown ? parts : parts.first(0)) {
    part.state.each_member_in("globals", [&](std::string_view name, const Field& value) {
      if (globals.find(name) != none) return;
      const std::uint32_t global = renamed(part.translator, name, variable_id(part.translator.save, name), true);
      if (global != none) return take_variable({part, name, value}, global);
      findings_.unknown_variables.emplace(name);
      carry_variable({part, name, value});
    });
  }
}

/// `none` if the story has no such variable under another name, or that has a value already.
std::uint32_t CellReader::renamed(Translator& translator, std::string_view name, std::optional<DefinitionId> id,
                                  bool noted) {
  const story::Names& globals = rules_.script.program.globals;
  const auto now =
      translator.places.rename(name, id, [&](const std::string& other) { return globals.find(other) != none; });
  const std::uint32_t global = now ? globals.find(*now) : none;
  if (!noted) return global;
  if (now && now->empty()) findings_.unresolved_renames.insert(fmt::format("{} -> more than one variable", name));
  if (global == none) return none;
  if (given(global) != nullptr || partial_.contains(global)) {
    findings_.unresolved_renames.insert(fmt::format("{} -> {}", name, *now));
    return none;
  }
  findings_.renamed_variables.insert({std::string(name), *now});
  return global;
}

void CellReader::take_variable(const Saved& saved, std::uint32_t global) {
  Translator& translator = saved.part.translator;
  const std::string& name = rules_.script.program.globals[global];
  if (!fits(global)) {
    if (!unscoped_ || scope_ == Scope::Local) findings_.scope_changes.insert({name, rules_.scopes[global]});
    if (!unscoped_) carry_variable(saved);
    if (scope_ == Scope::Local) return;
  }
  bool whole = false;
  try {
    (fits(global) ? cells : inherited).push_back({global, translator.value(saved.value)});
    whole = translator.missing_items.empty();
    findings_.dropped_list_items.insert(translator.missing_items.begin(), translator.missing_items.end());
  } catch (const Lost&) {
    findings_.reset_variables.insert(name);
  }
  if (!whole && fits(global)) partial_[global] = translator.respelt(read_plain(saved.value, translator.save));
}

void CellReader::carry_variable(const Saved& saved) {
  const Field& save = saved.part.translator.save;
  carrier_.add_variable(saved.name, {read_plain(saved.value, save), {}, variable_id(save, saved.name)});
  findings_.carried.insert(the_variable(saved.name));
}

/// Gives a variable as much of a value as the story can hold.
void CellReader::place_whole(Translator& translator, std::uint32_t global, const Value& whole) {
  partial_[global] = whole;
  try {
    vm::Value value;
    if (damage_in([&] { value = translator.value(whole); })) return;
    if (translator.missing_items.empty()) partial_.erase(global);
    CellValue* held = given(global);
    const bool changes = held == nullptr || !same(held->value, value);
    if (changes) findings_.restored.insert(the_variable(rules_.script.program.globals[global]));
    (held != nullptr ? *held : cells.emplace_back(global)).value = std::move(value);
  } catch (const Lost&) {
    // It goes on holding what it does.
    return;
  }
}

void CellReader::restore_variables(const SavedPart& part, const Field& carried) {
  Translator& translator = part.translator;
  const story::Program& program = rules_.script.program;
  const auto stand_ins = carried.find("stand_ins");
  carried.each_member_in("globals", [&](std::string_view name, const Field& saved) {
    CarriedVariable variable{read_plain(saved, translator.save), {}, variable_id(carried, name)};
    if (const auto stand_in = stand_ins ? stand_ins->find(name) : std::nullopt)
      variable.stand_in = read_plain(*stand_in, translator.save);
    std::uint32_t global = program.globals.find(name);
    if (global == none) global = renamed(translator, name, variable.id, false);
    const CellValue* held = global != none && fits(global) ? given(global) : nullptr;
    const auto partial = global != none ? partial_.find(global) : partial_.end();
    const bool has_value = held != nullptr || partial != partial_.end();

    // A `#@was` that comes a version late still brings the value back, if the new variable has not been used.
    const bool in_use =
        has_value && !variable.stand_in && (held == nullptr || !same(held->value, rules_.script.defaults[global]));
    if (in_use && program.globals[global] != name)
      findings_.unresolved_renames.insert(fmt::format("{} -> {}", name, program.globals[global]));
    if (global == none || !fits(global) || in_use) {
      findings_.carried.insert(the_variable(name));
      return carrier_.add_variable(name, std::move(variable));
    }
    const Value whole = translator.respelt(variable.whole);
    if (!has_value || !variable.stand_in) return place_whole(translator, global, whole);
    const Value live = partial != partial_.end() ? partial->second : translator.plain(held->value);
    place_whole(translator, global,
                made_whole(live, translator.respelt(*variable.stand_in), whole, is_only_assigned(program, global)));
  });
}

void CellReader::read_counts(Translator& translator, const Field& state, bool carried) {
  for (const bool turns : {false, true}) {
    state.each_in(turns ? "turns" : "visits", [&](const Field& count) {
      const auto read = [&] { read_count(translator, count, turns, carried); };
      if (!carried) return read();
      if (damage_in(read)) carrier_.add_count(translator.places, turns, count);
    });
  }
}

void CellReader::read_count(Translator& translator, const Field& count, bool turns, bool carried) {
  const story::Program& program = rules_.script.program;
  Places& places = translator.places;
  const Field id = count["id"];
  const auto path = count.find("path");
  const std::int32_t stored = turns ? count["count"].number(0, INT32_MAX - 1) + 1 : count["count"].number(0);
  const Places::Match found = places.find(id, path ? std::optional(path->text()) : std::nullopt);
  id.require(found.mark == none || found.mark < program.layout.size(), "must name a container");
  const auto name = [&] { return path ? std::string(path->text()) : places.describe(id); };
  const std::uint32_t counter = found.mark == none ? none
                                : turns            ? program.containers[found.mark].turns
                                                   : program.containers[found.mark].visits;

  if (counter != none && fits(rules_.counter_cell(counter))) {
    add_count(counter, stored, turns, carried || places.edited());
    if (carried) findings_.restored.insert("the count of " + name());
    if (found.approximate && !carried) {
      const Identities& story = translator.stage.identities;
      const std::string now = story.path(found.mark);
      findings_.approximate_counts.insert(fmt::format(
          "{}, now {}", name(), now.empty() || now == name() ? story.map.describe(story.element(found.mark).id) : now));
    }
    return;
  }
  const bool is_inherited = counter != none && scope_ == Scope::World && !carried;
  if (is_inherited) inherited.push_back({rules_.counter_cell(counter), vm::Value::integer(stored)});
  if (unscoped_ && is_inherited) return;
  if (!unscoped_ || counter == none) carrier_.add_count(places, turns, count);
  // It is no loss if the story has the place and no use for its count, or never had a use for it.
  if ((found.mark != none && counter == none) || (!path && places.is_unread(id))) return;
  if (!unscoped_ || counter == none) findings_.carried.insert("the count of " + name());
  if (!carried && !is_inherited) findings_.dropped_counts.insert(name());
}

/// An edit can make one place of two, and a carried count can meet one that was made while it was carried.
void CellReader::add_count(std::uint32_t counter, std::int32_t stored, bool turns, bool may_repeat) {
  const vm::Cell cell = rules_.counter_cell(counter);
  CellValue* held = may_repeat ? given(cell) : nullptr;
  if (held == nullptr) return cells.push_back({cell, vm::Value::integer(stored)});
  const std::int32_t other = held->value.as_int();
  held->value = vm::Value::integer(turns ? std::max(other, stored) : other + std::min(stored, INT32_MAX - other));
}

void CellReader::read_fixed_counters(const Field& state) {
  for (std::uint32_t counter = 0; counter < story::FixedCounters; ++counter) {
    const auto saved = state.find(fixed_counter_names[counter]);
    if (!saved) continue;
    const auto number = counter == story::TurnCounter ? saved->number(0, INT32_MAX - 1) : saved->number<std::int32_t>();
    const vm::Cell cell = rules_.counter_cell(counter);
    if (fits(cell) || scope_ == Scope::World) {
      (fits(cell) ? cells : inherited).push_back({cell, vm::Value::integer(number)});
    } else if (counter == story::TurnCounter && number != 0) {
      findings_.dropped_counts.emplace("turn_index");
    }
  }
}

}  // namespace troupe::save
