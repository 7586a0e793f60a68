#include "core/flow_record.hpp"

#include <algorithm>

#include <boost/container/small_vector.hpp>
#include <fmt/core.h>

#include "core/names.hpp"
#include "core/turn_parts.hpp"
#include "core/variable_edit.hpp"
#include "story/builtins.hpp"
#include "vm/collections.hpp"

namespace troupe::detail {
namespace {

using Kind = vm::Request::Kind;

std::vector<vm::Value> arguments_for(const Setup& setup, story::ContainerId knot, const std::vector<Value>& arguments) {
  const std::uint32_t wanted = setup.program().parameter_count(knot);
  if (arguments.size() != wanted) {
    throw Error(ErrorCode::InvalidArgument,
                fmt::format("'{}' takes {} argument{}, and was given {}", setup.program().layout.path(knot), wanted,
                            wanted == 1 ? "" : "s", arguments.size()));
  }
  std::vector<vm::Value> values;
  values.reserve(wanted);
  for (const Value& argument : arguments) values.push_back(vm::from_host(setup.script(), argument, setup.rules.limits));
  return values;
}

std::unique_ptr<vm::Watch> make_watch(const Setup& setup, const WakeCondition& wake, Status status) {
  arguments_for(setup, find_knot(setup.program(), wake.condition.function), wake.condition.arguments);
  auto watch = std::make_unique<vm::Watch>();
  watch->condition = vm::from_host(setup.script(), wake.condition, setup.rules.limits);
  watch->every_time = wake.policy == WakePolicy::EveryTime;
  if (!wake.knot.empty()) {
    watch->knot = find_knot(setup.program(), wake.knot);
    arguments_for(setup, watch->knot, {});
  } else if (watch->every_time || status != Status::Ready) {
    throw Error(ErrorCode::InvalidArgument,
                "a flow that wakes every time, or is not ready to go on, needs a knot to wake at");
  }
  return watch;
}

/// Seeded replays depend on these exact numbers, so they are spelt out and not left to a library's hash.
constexpr std::uint64_t mix_seed(std::uint64_t number) {
  constexpr std::uint64_t multiplier = 0xe9846af9b1a615d;
  number += 0x9e3779b9;
  for (int round = 0; round < 2; ++round) number = (number ^ number >> 32) * multiplier;
  return number ^ number >> 28;
}

class RequestMaker {
public:
  RequestMaker(const Setup& setup, const FlowRecord& flow) : setup_(setup), flow_(flow), status_(flow.state.status) {}

  [[nodiscard, TROUPE_NOINLINE]] vm::Request any(const Order& order) const { return std::visit(*this, order); }

  vm::Request operator()(const AdvanceOrder& /*order*/) const {
    if (status_ == Status::Ready || flow_.state.wakes_by_itself()) return {};
    const std::string_view cure = status_ == Status::Choosing  ? "pick one of its choices"
                                  : status_ == Status::Waiting ? "resolve its async call"
                                                               : "jump to a knot, or reset it";
    throw Error(ErrorCode::WrongState, fmt::format("the flow is {} and cannot advance; {}", to_string(status_), cure));
  }

  vm::Request operator()(const ChooseOrder& order) const {
    expect(order.pick.turn, Status::Choosing, "pick");
    std::size_t shown = 0;
    for (std::uint32_t index = 0; index < flow_.state.choices.size(); ++index) {
      if (flow_.state.choices[index].shown() && shown++ == order.pick.index)
        return {.kind = Kind::Choose, .target = index};
    }
    refuse_index(order.pick.index, shown);
  }

  vm::Request operator()(const JumpOrder& order) const { return enter(Kind::Jump, order.knot, order.arguments); }
  vm::Request operator()(const CallOrder& order) const { return enter(Kind::Call, order.function, order.arguments); }

  vm::Request operator()(const InterruptOrder& order) const {
    // The call's answer could come at any moment, and the flow would not be there to take it.
    if (status_ == Status::Waiting)
      throw Error(ErrorCode::WrongState,
                  "the flow is waiting and cannot be interrupted; resolve or cancel its async call first");
    if (flow_.state.interruptions() >= setup_.rules.limits.interruptions) {
      throw Error(ErrorCode::Limit,
                  fmt::format("the flow is inside {} interruptions; let one end, or raise Limits::interruptions",
                              flow_.state.interruptions()));
    }
    return enter(Kind::Interrupt, order.knot, order.arguments);
  }

  vm::Request operator()(const AnswerOrder& order) const {
    expect(order.turn, Status::Waiting, "answer");
    return {.kind = order.kind, .values = {vm::from_host(setup_.script(), order.value, setup_.rules.limits)}};
  }

private:
  void expect(const TurnId& turn, Status status, std::string_view what) const {
    if (turn != flow_.turn_id() || status_ != status) [[unlikely]]
      refuse(turn, what);
  }

  [[noreturn, TROUPE_NOINLINE]] static void refuse_index(std::size_t index, std::size_t shown) {
    throw Error(ErrorCode::InvalidArgument,
                fmt::format("there is no choice {}: the turn has {}, counted from 0", index, shown));
  }

  [[noreturn, TROUPE_NOINLINE]] void refuse(const TurnId& turn, std::string_view what) const {
    if (turn.flow != flow_.id)
      throw Error(ErrorCode::InvalidArgument, fmt::format("this {} is for another flow", what));
    if (turn.era != flow_.era) {
      throw Error(
          ErrorCode::Stale,
          fmt::format("this {} is from before a load, or from another world; ask the flow for its last turn", what));
    }
    if (turn.number != flow_.state.answers) {
      throw Error(ErrorCode::Stale,
                  fmt::format("this {} is for turn {}, and the flow is at turn {}; ask it for its last turn", what,
                              turn.number, flow_.state.answers));
    }
    throw Error(ErrorCode::WrongState, fmt::format("the flow is {}, so it takes no {}", to_string(status_), what));
  }

  [[nodiscard]] vm::Request enter(Kind kind, std::string_view name, const std::vector<Value>& arguments) const {
    const story::ContainerId knot = find_knot(setup_.program(), name);
    return {.kind = kind, .target = knot, .values = arguments_for(setup_, knot, arguments)};
  }

  const Setup& setup_;
  const FlowRecord& flow_;
  Status status_;
};

/// Gives each line and choice as the story printed it.
struct SourceWords {
  void add_note(std::string_view /*note*/) {}
  static std::string_view line(std::string_view text) { return text; }
  static std::string_view choice(const vm::PendingChoice& choice) { return vm::trimmed(choice.text.text()); }
};

/// Gives each in a language, and adds its utterances to a turn.
class TranslatedWords {
public:
  TranslatedWords(const Languages& languages, LanguageId language, std::span<const vm::PendingChoice> offer, Turn& turn)
      : languages_(languages),
        language_(language),
        near_(offer.empty() ? story::none : offer.front().site),
        turn_(turn) {
    constexpr std::size_t usual_lines = 6;
    turn.utterances.reserve(usual_lines + offer.size());
    notes_.clear();
  }

  void add_note(std::string_view note) { notes_ += note; }

  std::string_view line(std::string_view text) {
    const std::string_view worded = word({text, notes_, Utterance::Of::Line, lines_++, near_});
    notes_.clear();
    return worded;
  }

  std::string_view choice(const vm::PendingChoice& choice) {
    return word({SourceWords::choice(choice), choice.text.notes(), Utterance::Of::Choice, choices_++, choice.site});
  }

private:
  std::string_view word(const SourceText& source) {
    return languages_.word(language_, source, scratch_, turn_.utterances);
  }

  static inline thread_local std::string notes_;
  static inline thread_local std::string scratch_;
  const Languages& languages_;
  LanguageId language_;
  std::uint32_t near_;
  Turn& turn_;
  std::uint32_t lines_ = 0;
  std::uint32_t choices_ = 0;
};

[[TROUPE_FLATTEN]] void read_transcript(const vm::Transcript& transcript, auto&& words, Turn& turn) {
  using enum vm::Transcript::Kind;
  PartWriter lines(turn.lines, [&] {
    std::size_t count = 0;
    transcript.for_each([&](vm::Transcript::Kind kind, std::string_view) { count += kind == Line ? 1 : 0; });
    return count;
  });
  boost::container::small_vector<std::string_view, 8> tags;
  transcript.for_each([&](vm::Transcript::Kind kind, std::string_view text) {
    if (kind == Line) [[likely]] {
      troupe::Line& line = lines.add(words.line(text));
      if (tags.empty() && line.tags.empty()) return;
      line.tags.assign(tags.begin(), tags.end());
      tags.clear();
    } else if (kind == Tag) {
      tags.push_back(text);
    } else if (kind == Note) {
      words.add_note(text);
    } else if (kind == Error) {
      turn.error = text;
    } else {
      turn.warnings.emplace_back(text);
    }
  });
  lines.finish();
}

[[TROUPE_FLATTEN]] void read_choices(std::span<const vm::PendingChoice> offer, auto&& words, Turn& turn) {
  PartWriter choices(turn.choices, [&] { return offer.size(); });
  std::size_t index = 0;
  for (const vm::PendingChoice& pending : offer) {
    if (!pending.shown()) continue;
    Choice& choice = choices.add(words.choice(pending));
    choice.pick = {turn.id, index++};
    choice.tags.clear();
    if (!pending.tags.is_collection()) continue;
    pending.tags.object<vm::Collection>().entries.for_each(
        [&](const auto& tag) { choice.tags.emplace_back(tag.value.text()); });
  }
  choices.finish();
}

[[TROUPE_NOINLINE]] void read_translated(const vm::Transcript& transcript, std::span<const vm::PendingChoice> offer,
                                         const Setup& setup, LanguageId language, Turn& turn) {
  TranslatedWords words(*setup.languages(), language, offer, turn);
  read_transcript(transcript, words, turn);
  read_choices(offer, words, turn);
}

[[TROUPE_NOINLINE]] void read_call(const vm::FlowState& state, const Setup& setup, vm::Holder* holder, Turn& turn) {
  const story::External& external = setup.program().externals[setup.program().code[state.position->next].a];
  turn.call = {std::string(external.name),
               to_host(setup, std::span(state.position->operands).last(external.arguments), holder), turn.id,
               state.call_resumed};
}

[[TROUPE_NOINLINE]] std::vector<Cue> cues_of(const vm::Machine& machine, const Setup& setup, vm::Holder* holder) {
  std::vector<Cue> cues;
  for (const vm::Effect& effect : machine.effects()) {
    if (effect.external == story::none) continue;
    cues.push_back({std::string(setup.program().externals[effect.external].name), to_host(setup, effect.values, holder),
                    effect.position});
  }
  return cues;
}

}  // namespace

std::vector<Value> to_host(const Setup& setup, std::span<const vm::Value> values, vm::Holder* holder) {
  std::vector<Value> converted;
  converted.reserve(values.size());
  for (const vm::Value& value : values) converted.push_back(vm::to_host(setup.script(), value, holder));
  return converted;
}

std::int32_t story_seed(std::uint64_t world_seed, FlowId flow) {
  // Ink adds small numbers to the seed, so neighbouring seeds would replay each other's shuffles.
  return static_cast<std::int32_t>(mix_seed(mix_seed(world_seed) + static_cast<std::uint64_t>(flow)) >> 33);
}

std::vector<vm::Change> seed_world(const Setup& setup, vm::WorldState& world, std::uint64_t world_seed) {
  if (setup.rules.counter_scope(story::SeedCounter) == Scope::Local) return {};
  const std::int32_t seed = world.state.counters.edit(story::SeedCounter, {}) = static_cast<std::int32_t>(world_seed);
  return {{setup.rules.counter_cell(story::SeedCounter), vm::Value::integer(0), vm::Value::integer(seed)}};
}

std::vector<DeadHandleDeref> dead_handles_of(const vm::Machine& machine, FlowId flow) {
  std::vector<DeadHandleDeref> all;
  for (const vm::Effect& effect : machine.effects()) {
    if (effect.external == story::none)
      all.push_back({flow, std::string(kind_name(effect.values[0].token().kind)), effect.values[0].token().id});
  }
  return all;
}

void FlowRecord::restart(const Setup& setup, const SpawnOptions& options, std::int32_t own_seed) {
  vm::FlowState fresh;
  fresh.answers = state.answers + (state.answers > 0 ? 1 : 0);
  if (!options.knot.empty()) {
    fresh.position = std::make_unique<vm::Position>();
    fresh.position->entering = find_knot(setup.program(), options.knot);
    fresh.position->operands = arguments_for(setup, fresh.position->entering, options.arguments);
  } else if (!options.arguments.empty()) {
    throw Error(ErrorCode::InvalidArgument, "the start of a story takes no arguments; name a knot");
  }
  for (const auto& [name, value] : options.locals) {
    const std::uint32_t global = find_variable(setup.program(), name);
    if (setup.rules.scopes[global] != Scope::Local) {
      throw Error(
          ErrorCode::InvalidArgument,
          fmt::format(
              "'{}' is a World variable, so a flow has no value of its own; mark it #@local, or set it on the world",
              name));
    }
    fresh.local.variables.edit(global, setup.script().defaults) =
        value_for_variable(setup, global, setup.script().defaults[global], value);
  }
  if (setup.rules.counter_scope(story::SeedCounter) == Scope::Local) {
    fresh.local.counters.edit(story::SeedCounter, {}) = options.seed.value_or(own_seed);
  }
  if (options.asleep_until) fresh.watch = make_watch(setup, *options.asleep_until, fresh.status);
  if (!options.language.empty()) set_language(setup, options.language);
  state = std::move(fresh);
}

void FlowRecord::set_language(const Setup& setup, std::string_view tag) {
  language = setup.languages() != nullptr ? setup.languages()->nearest(tag) : LanguageId::Source;
}

std::string FlowRecord::language_tag(const Setup& setup) const {
  // A reload may have taken the flow's language away.
  const Languages* languages = setup.languages();
  return languages != nullptr ? detail::language_tag(languages->nearest(detail::language_tag(language))) : "";
}

void FlowRecord::watch(const Setup& setup, const WakeCondition& wake) {
  state.watch = make_watch(setup, wake, state.status);
}

vm::Request FlowRecord::request_for(const Setup& setup, const Order& order, std::optional<Pace> pace) const {
  const RequestMaker maker(setup, *this);
  const auto* pick = std::get_if<ChooseOrder>(&order);  // By far the commonest, and so worth inlining.
  vm::Request request = pick != nullptr ? maker(*pick) : maker.any(order);
  // A wait falls in the middle of what the host asked for, so what follows it is still part of that.
  const bool ends_wait = state.status != Status::Ready && request.kind != Kind::Call;
  request.pace = pace.value_or(ends_wait ? state.pace : Pace::Turn);
  return request;
}

void FlowRecord::fill_last_turn(Turn& turn, const Setup& setup, LanguageId in, vm::Holder* holder) const {
  turn.id = turn_id();
  turn.status = state.status;
  turn.pick_refused = false;
  turn.may_expire = state.may_expire;
  turn.interrupted = state.interruptions();
  turn.cues.clear();
  turn.call.reset();
  turn.error.clear();
  turn.warnings.clear();
  turn.utterances.clear();
  const auto offer = state.status == Status::Choosing ? state.choices : std::span<const vm::PendingChoice>();
  if (setup.languages() != nullptr) [[unlikely]] {
    read_translated(state.said, offer, setup, in, turn);
  } else {
    read_transcript(state.said, SourceWords{}, turn);
    read_choices(offer, SourceWords{}, turn);
  }
  if (state.status == Status::Waiting) read_call(state, setup, holder, turn);
}

void FlowRecord::fill_turn(Turn& turn, const vm::Machine& machine, const Setup& setup, LanguageId in,
                           vm::Holder* holder) const {
  fill_last_turn(turn, setup, in, holder);
  if (!machine.woke()) {
    turn.lines.clear();
    std::erase_if(turn.utterances, [](const Utterance& said) { return said.of == Utterance::Of::Line; });
    turn.warnings.clear();
  }
  if (!machine.effects().empty()) turn.cues = cues_of(machine, setup, holder);
  turn.pick_refused = machine.pick_refused();
}

Turn FlowRecord::last_turn(const Setup& setup, vm::Holder* holder) const {
  Turn turn;  // Braces would first fill all of it with zeros, which is a measurable part of a short step.
  fill_last_turn(turn, setup, language, holder);
  return turn;
}

Turn FlowRecord::source_turn(const Setup& setup) const {
  Turn turn;
  fill_last_turn(turn, setup, LanguageId::Source, nullptr);
  return turn;
}

Turn FlowRecord::source_turn_of(const vm::Machine& machine, const Setup& setup) const {
  Turn turn;
  fill_turn(turn, machine, setup, LanguageId::Source, nullptr);
  return turn;
}

RootChange FlowRecord::update_roots() {
  thread_local std::vector<vm::Value> now;
  now.clear();  // The last call may have run out of memory.
  state.for_each_root([](const vm::Value& value) { now.push_back(value); });
  return roots.empty() && now.empty() ? RootChange{} : RootChange::update(roots, now);
}

void throw_key_taken(std::string_view key) {
  throw Error(ErrorCode::InvalidArgument,
              fmt::format("a flow with the key '{}' exists; find it, or despawn it first", key));
}

CallResult result_of(const vm::Machine& machine, const Setup& setup, LanguageId language, vm::Holder* holder) {
  if (machine.status() == Status::Faulted) throw Error(ErrorCode::StoryFault, std::string(machine.error()));
  Turn said;
  setup.languages() != nullptr ? read_translated(machine.transcript(), {}, setup, language, said)
                               : read_transcript(machine.transcript(), SourceWords{}, said);
  return {vm::to_host(setup.script(), machine.result(), holder), std::move(said.lines), cues_of(machine, setup, holder),
          std::move(said.utterances)};
}

}  // namespace troupe::detail
