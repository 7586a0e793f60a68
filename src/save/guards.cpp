#include "save/guards.hpp"

#include <algorithm>

#include <boost/unordered/unordered_flat_set.hpp>

#include "save/format.hpp"

namespace troupe::save {
namespace {

using vm::GuardInput;

bool is_of_choice(const story::Program& program, std::uint32_t site) {
  return program.code[program.guards[site].end].op == story::Op::Choice;
}

std::uint32_t first_guard_from(const story::Program& program, Address address) {
  return static_cast<std::uint32_t>(std::ranges::lower_bound(program.guards, address, {}, &story::GuardSite::begin) -
                                    program.guards.begin());
}

class GuardReader {
public:
  GuardReader(Translator& translator, const Field& suspended, const std::function<vm::Rehearsal&()>& rehearsal)
      : translator_(translator),
        identities_(translator.stage.identities),
        program_(translator.program),
        rules_(translator.stage.rules),
        stacks_(translator, suspended, unreported_, rehearsal) {}

  vm::GuardLog read(const Field& saved, std::span<const vm::PendingChoice> choices) {
    // After an edit the offer is gathered again, and may have a choice that the flow passed over.
    for (const vm::PendingChoice& choice : translator_.places.edited() ? choices : choices.first(0))
      newly_offered_.insert(program_.choices[choice.site].guard);
    const std::uint32_t decided = saved["decided"].number<std::uint32_t>();
    std::uint32_t count = 0;
    saved["all"].each([&](const Field& guard) {
      const std::size_t inputs = log_.inputs.size();
      try {
        read_guard(guard);
      } catch (const Lost&) {
        log_.inputs.resize(inputs);
      }
      if (count++ < decided) log_.decided = static_cast<std::uint32_t>(log_.inputs.size());
    });
    log_.choices_before = number_or(saved, "choices_before", 0);
    log_.least_depth = number_or(saved, "least_depth", none);
    log_.base_depth = number_or(saved, "base_depth", 0);
    log_.rerouted = saved.flag("rerouted");
    log_.of_any_age = saved.flag("any_age");
    return std::move(log_);
  }

private:
  static std::uint32_t number_or(const Field& owner, std::string_view name, std::uint32_t usual) {
    const auto number = owner.find(name);
    return number ? number->number<std::uint32_t>() : usual;
  }

  [[nodiscard]] std::uint32_t site_at(GuardPlace place) const {
    if (const std::uint32_t choice = identities_.marks.site_of(place.mark); choice != none)
      return program_.choices[choice].guard;
    const std::uint64_t site =
        std::uint64_t{first_guard_from(program_, identities_.marks.continuation(place.mark))} + place.nth;
    if (site >= program_.guards.size() ||
        place_of_guard(identities_, static_cast<std::uint32_t>(site)).mark != place.mark)
      throw Lost{};
    return static_cast<std::uint32_t>(site);
  }

  void read_guard(const Field& saved) {
    const Places::Match at = stacks_.place(saved["at"], {});
    vm::Guard guard{.site = site_at({at.mark, number_or(saved, "nth", 0)}),
                    .first_input = static_cast<std::uint32_t>(log_.inputs.size()),
                    .depth = number_or(saved, "depth", 0),
                    .least_depth = number_or(saved, "least_depth", none),
                    .gathered = saved.flag("gathered"),
                    .settled = saved.flag("settled"),
                    .unrecorded = saved.flag("unrecorded") || !at.same_condition,
                    .fell = saved.flag("fell"),
                    .stack = stacks_.stack_of(saved, at)};
    guard.unrecorded &= guard.gathered;
    const bool of_choice = is_of_choice(program_, guard.site);
    guard.fell &= of_choice && !guard.gathered;
    if (guard.gathered ? !of_choice : newly_offered_.contains(guard.site)) throw Lost{};
    saved.each_in("inputs", [&](const Field& input) { read_input(input); });
    std::uint32_t results = 0;
    saved.each_in("results", [&](const Field& result) {
      log_.inputs.push_back({.kind = GuardInput::Kind::Result, .value = translator_.value(result)});
      ++results;
    });
    if (results != (of_choice ? 0 : program_.guards[guard.site].results)) throw Lost{};
    log_.guards.push_back(std::move(guard));
  }

  void read_input(const Field& saved) {
    GuardInput input{.live = saved.flag("live"), .value = translator_.value(saved["value"])};
    if (saved.flag("answer")) {
      input.kind = GuardInput::Kind::Answer;
    } else {
      input.cell = cell_of(saved);
      if (input.cell == none) return;
      saved.require(input.cell < rules_.globals || input.value.is(vm::Type::Int), "must have an int for a count");
      input.live &= rules_.scopes[input.cell] == Scope::World;
      input.left = input.value;
    }
    if (const auto left = saved.find("left")) input.left = translator_.value(*left);
    log_.inputs.push_back(std::move(input));
  }

  vm::Cell cell_of(const Field& input) {
    if (const auto name = input.find("variable")) {
      const auto exists = [&](const std::string& one) { return program_.globals.find(one) != none; };
      const std::uint32_t global = program_.globals.find(name->text());
      return global != none ? global
                            : program_.globals.find(translator_.places.rename(name->text(), {}, exists).value_or(""));
    }
    if (const auto name = input.find("counter"))
      return rules_.counter_cell(static_cast<std::uint32_t>(name->one_of(fixed_counter_names)));
    const auto turns = input.find("turns");
    const MarkId counted = translator_.places.find(turns ? *turns : input["visits"]).mark;
    if (counted >= program_.containers.size()) return none;
    const std::uint32_t counter = turns ? program_.containers[counted].turns : program_.containers[counted].visits;
    return counter != none ? rules_.counter_cell(counter) : none;
  }

  Translator& translator_;
  const Identities& identities_;
  const story::Program& program_;
  const vm::Rules& rules_;
  FlowReport unreported_;  // The flow does not stand at its guards, so an edit to one costs it nothing.
  StackReader stacks_;
  boost::unordered_flat_set<std::uint32_t> newly_offered_;
  vm::GuardLog log_;
};

/// Makes a log speak of exactly these choices.
vm::GuardLog fit(const story::Program& program, const vm::GuardLog& saved, std::span<const vm::PendingChoice> choices) {
  vm::GuardLog log{.least_depth = saved.least_depth,
                   .base_depth = saved.base_depth,
                   .rerouted = saved.rerouted,
                   .of_any_age = saved.of_any_age};
  std::size_t next = 0;
  const auto add_up_to = [&](std::size_t end) {
    for (; next < end; ++next) {
      if (!saved.guards[next].gathered) log.add_from(saved, next);
    }
  };
  for (const vm::PendingChoice& choice : choices) {
    if (choice.added) continue;
    if (log.choices_before < saved.choices_before) {
      ++log.choices_before;
      continue;
    }
    const auto own = std::find_if(
        saved.guards.begin() + static_cast<std::ptrdiff_t>(next), saved.guards.end(),
        [&](const vm::Guard& guard) { return guard.gathered && guard.site == program.choices[choice.site].guard; });
    if (own == saved.guards.end()) {
      log.add_from(vm::GuardLog::unrecorded(program, {&choice, 1}), 0);
      continue;
    }
    add_up_to(static_cast<std::size_t>(own - saved.guards.begin()));
    log.add_from(saved, next++);
  }
  add_up_to(saved.guards.size());
  return log;
}

}  // namespace

GuardPlace place_of_guard(const Identities& identities, std::uint32_t site) {
  const story::Program& program = identities.program;
  const Address end = program.guards[site].end;
  if (is_of_choice(program, site)) return {program.choices[program.code[end].a].body};
  const story::Outline& outline = identities.map.outline;
  const Element* statement = outline.find(identities.map.owners[program.origins[end]]);
  while (statement != nullptr && identities.marks.start_of(statement->id) == none)
    statement = outline.find(statement->parent);
  if (statement == nullptr) return {};
  const MarkId start = identities.marks.start_of(statement->id);
  const std::uint32_t first = first_guard_from(program, identities.marks.continuation(start));
  return first <= site ? GuardPlace{start, site - first} : GuardPlace{};
}

std::unique_ptr<vm::GuardLog> read_guards(Translator& translator, const Field& suspended,
                                          std::span<vm::PendingChoice> choices,
                                          const std::function<vm::Rehearsal&()>& rehearsal) {
  const story::Program& program = translator.program;
  const vm::Rules& rules = translator.stage.rules;
  const auto saved = suspended.find("guards");
  const auto may_go_stale = [&](const vm::PendingChoice& choice) {
    const story::ChoiceSite& site = program.choices[choice.site];
    const bool shared_count = site.visits != none && rules.counter_scope(site.visits) == Scope::World;
    return choice.withdrawn || shared_count || (site.condition != none && rules.shares_state);
  };
  if (!saved && std::ranges::none_of(choices, may_go_stale)) return nullptr;
  vm::GuardLog log = saved ? GuardReader(translator, suspended, rehearsal).read(*saved, choices) : vm::GuardLog{};
  if (translator.places.edited() || log.empty()) {
    log.choices_before = 0;
    for (vm::PendingChoice& choice : choices) choice.added = false;
  }
  const std::span before = choices.first(std::min<std::size_t>(log.choices_before, choices.size()));
  for (vm::PendingChoice& choice : before) choice.added = false;
  log = fit(program, log, choices);
  return log.empty() ? nullptr : std::make_unique<vm::GuardLog>(std::move(log));
}

}  // namespace troupe::save
