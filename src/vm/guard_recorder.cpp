#include "vm/guard_recorder.hpp"

#include <algorithm>
#include <utility>

#include "story/builtins.hpp"

namespace troupe::vm {
namespace {

constexpr std::size_t inputs_to_search = 16;
constexpr std::size_t most_inputs_with_answers = 4096;
constexpr std::size_t most_idle_guards = 4096;
constexpr std::size_t passes_of_a_loop = 64;
constexpr std::size_t most_guards_for_a_choice = 16;
constexpr std::size_t most_spare_entries = 16;  // The flow that gets the log may be parked with it.

}  // namespace

void GuardRecorder::resume(const GuardLog* log) {
  clear();
  if (log == nullptr) return;
  progress_.log = *log;
  progress_.first_open = log->decided;
  progress_.first_new = static_cast<std::uint32_t>(log->inputs.size());
  progress_.resumed = true;
}

void GuardRecorder::resume_after(std::size_t guard) {
  GuardLog& log = progress_.log;
  log.truncate(guard + 1);
  progress_.first_open = progress_.first_new = log.decided = log.guards[guard].first_input;
  log.base_depth = log.guards[guard].depth;
  log.least_depth = none;
  log.rerouted = true;
}

GuardRecorder::Progress GuardRecorder::checkpoint() const {
  Progress copy = progress_;
  if (open_) copy.log.inputs.resize(first_input_);
  return copy;
}

void GuardRecorder::restore(const Progress& progress) {
  progress_ = progress;
  open_ = false;
}

void GuardRecorder::open(const Rules& rules) {
  open_ = true;
  live_ = settled_ = false;
  scopes_ = rules.scopes.data();
  first_input_ = static_cast<std::uint32_t>(progress_.log.inputs.size());
  if (!many_cells_.empty()) many_cells_ = {};
}

const Value* GuardRecorder::on_read(Cell cell, const Value& value) {
  std::vector<GuardInput>& inputs = progress_.log.inputs;
  const std::span own = std::span(inputs).subspan(first_input_);
  const std::span searched = own.first(std::min(own.size(), inputs_to_search));
  std::size_t index = std::ranges::find(searched, cell, &GuardInput::cell) - searched.begin();
  if (index == inputs_to_search) index = many_cells_.try_emplace(cell, own.size()).first->second;
  if (index < own.size()) {
    // A guard that reads back its own write could not be worked out again without writing.
    settled_ |= differs(own[index].value, value);
    return nullptr;
  }
  const bool shared = scopes_[cell] == Scope::World;
  inputs.push_back({.live = shared, .cell = cell, .value = value, .left = shared ? value : Value{}});
  live_ |= shared;
  return nullptr;
}

void GuardRecorder::on_answer(const Value& answer, bool of_query, std::span<const Value> arguments) {
  if (progress_.log.inputs.size() - first_input_ >= most_inputs_with_answers) return;
  const auto handle = std::ranges::find(arguments, Type::Handle, &Value::type);
  progress_.log.inputs.push_back({.kind = GuardInput::Kind::Answer,
                                  .live = of_query,
                                  .value = answer,
                                  .left = of_query && handle != arguments.end() ? *handle : Value{}});
  live_ |= of_query;
}

void GuardRecorder::discard() {
  if (std::exchange(open_, false)) progress_.log.inputs.resize(first_input_);
}

Guard* GuardRecorder::close(std::span<const Value> results, std::size_t choices_before) {
  GuardLog& log = progress_.log;
  if (open_ && (settled_ || (!live_ && log.empty()))) discard();
  const bool recorded = std::exchange(open_, false);
  if (!recorded && log.empty()) return nullptr;
  if (log.empty()) log.choices_before = static_cast<std::uint32_t>(choices_before);
  const std::uint32_t first = recorded ? first_input_ : static_cast<std::uint32_t>(log.inputs.size());
  for (const Value& result : results) log.inputs.push_back({.kind = GuardInput::Kind::Result, .value = result});
  return &log.guards.emplace_back(
      Guard{.first_input = first, .least_depth = std::exchange(log.least_depth, none), .settled = !recorded});
}

void GuardRecorder::decide(ContextView& view, std::size_t choices) {
  GuardLog& log = progress_.log;
  // What earlier steps read may have been changed by others since, so only the commit can tell about that.
  for (GuardInput& input : std::span(log.inputs).subspan(std::max(log.decided, progress_.first_new))) {
    if (input.live && input.kind == GuardInput::Kind::Cell && differs(input.value, view.cell(input.cell)))
      input.live = false;
  }
  log.decided = static_cast<std::uint32_t>(log.inputs.size());
  bound(choices);
}

void GuardRecorder::bound(std::size_t choices) {
  if (progress_.log.guards.size() > most_idle_guards + most_guards_for_a_choice * choices) drop_idle_guards();
}

[[TROUPE_NOINLINE]] void GuardRecorder::drop_idle_guards() {
  GuardLog& log = progress_.log;
  // Only a loop's own guards: one that the flow passed on its way to the loop may be passed again after it.
  boost::unordered_flat_map<std::uint32_t, std::size_t> passes;
  for (const Guard& guard : log.guards) {
    if (!guard.gathered && ++passes[guard.site] == passes_of_a_loop) dropped_sites_.insert(guard.site);
  }
  log.keep_gathered();
  progress_.first_open = log.decided = static_cast<std::uint32_t>(log.inputs.size());
  progress_.first_new = progress_.resumed ? log.decided : 0;
}

[[TROUPE_NOINLINE]] void GuardRecorder::copy_log_to(std::unique_ptr<GuardLog>& kept) {
  if (!kept) kept = spare_ ? std::move(spare_) : std::make_unique<GuardLog>();
  *kept = progress_.log;
}

[[TROUPE_NOINLINE]] void GuardRecorder::take_back(std::unique_ptr<GuardLog> log) {
  if (log->guards.capacity() + log->inputs.capacity() > most_spare_entries) return;
  log->clear();
  spare_ = std::move(log);
}

}  // namespace troupe::vm
