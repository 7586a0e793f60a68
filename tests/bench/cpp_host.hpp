#pragma once

// A host that uses the C++ API: directly, as actors, or in ticks.

#include <optional>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>

#include <troupe/translation.hpp>
#include <troupe/troupe.hpp>

#include "host.hpp"

namespace bench {

using namespace troupe;

enum class Interface : std::uint8_t { Direct, Actors, Ticks };

template <class T>
T settled(T result) {
  return result;
}
template <class T>
T settled(Future<T> result) {
  return result.get();
}

template <Interface through>
class CppCast {
public:
  using AnyWorld = std::conditional_t<through == Interface::Direct, DirectWorld, World>;

  CppCast(const WorldBuilder<AnyWorld>& builder, std::size_t flows, const char* language = "")
      : world_(builder.start()), picks_(flows) {
    const SpawnOptions options{.language = language};
    for (std::size_t index = 0; index < flows; ++index) flows_.push_back(world_.spawn(options));
  }
  CppCast(const CppCast&) = delete;
  CppCast& operator=(const CppCast&) = delete;
  ~CppCast() {
    if constexpr (through != Interface::Direct) world_.stop().get();
  }

  /// Returns whether the flows have more to say in this turn.
  bool step(Pace pace = Pace::Turn) {
    if constexpr (through == Interface::Ticks) {
      std::vector<Move> moves;
      for (const std::optional<Pick>& pick : picks_) {
        if (pick && answer == Answer::Interrupt) moves.emplace_back(InterruptMove{pick->turn.flow, "aside"});
        if (pick && answer == Answer::PickFirst) moves.emplace_back(*pick);
      }
      const TickResult tick = world_.tick(std::move(moves), pace).get();
      require(tick.turns.size() == flows_.size(), "a flow missed the tick");
      for (std::size_t index = 0; index < flows_.size(); ++index) read(index, tick.turns[index]);
    } else if constexpr (through == Interface::Direct) {
      for (std::size_t index = 0; index < flows_.size(); ++index) read(index, ask(index, pace));
    } else {
      std::vector<Future<Turn>> answers;
      answers.reserve(flows_.size());
      for (std::size_t index = 0; index < flows_.size(); ++index) answers.push_back(ask(index, pace));
      // The last answer comes about last, so the host sleeps once.
      for (std::size_t index = flows_.size(); index-- > 0;) read(index, answers[index].get());
    }
    return status_ == Status::Ready;
  }

  void observe_all(const Story& story) {
    for (const std::string& name : story.variables())
      world_.observe(name, [](const VariableChange& change) { benchmark::DoNotOptimize(&change); });
  }
  void set(const char* variable, int value) { world_.set(variable, value); }
  /// Returns how many timers are left.
  std::size_t collect() { return settled(world_.collect()).at(std::string(Timer::KIND)).live; }
  std::string save() { return settled(world_.save()).json; }
  void load(const std::string& save) { settled(world_.load(save)); }
  void reload(const Story& story) { settled(world_.reload(story)); }

  // These are of the first flow.
  bool holds(const char* variable, int value) { return settled(flows_.front().get(variable)) == value; }
  std::string first_choice() { return settled(flows_.front().last_turn()).choices.at(0).text; }
  std::string save_flow() { return settled(flows_.front().save_flow_state()).json; }
  void load_flow(const std::string& save) { settled(flows_.front().load_flow_state(save)); }

  Answer answer = Answer::PickFirst;

private:
  auto ask(std::size_t index, Pace pace) {
    if (picks_[index] && answer == Answer::Interrupt) return flows_[index].interrupt("aside");
    return picks_[index] ? flows_[index].choose(*picks_[index], pace) : flows_[index].advance(pace);
  }

  void read(std::size_t index, const Turn& turn) {
    require(turn.status != Status::Faulted, turn.error.c_str());
    picks_[index] =
        turn.choices.empty() || answer == Answer::None ? std::nullopt : std::optional(turn.choices.front().pick);
    status_ = turn.status;
  }

  AnyWorld world_;
  std::vector<decltype(world_.spawn())> flows_;
  std::vector<std::optional<Pick>> picks_;
  Status status_ = Status::Ready;
};

template <Interface through>
class CppHost {
public:
  using Story = troupe::Story;
  using Cast = CppCast<through>;

  static Story load(const std::string& path) { return Story::load(path); }
  static void compile(const std::string& path) { compile_file(path); }
  static Story translate(const Story& story, const std::string& catalog) {
    return translated(story, MessageCatalog::load(catalog));
  }

  auto builder(const Story& story, const Setup& setup = {}) {
    auto builder = plain_builder(story);
    builder.policy(setup.shares ? WorldPolicy::globals() : WorldPolicy::isolated());
    if (setup.timers) builder.kind(Timer{});
    if (setup.binds_add) builder.pure("add", [](int left, int right) { return left + right; });
    if (setup.cues_sound) builder.cue("sound");
    return builder;
  }

private:
  auto plain_builder(const Story& story) {
    if constexpr (through == Interface::Direct) {
      return direct(story);
    } else {
      if (!runtime_) runtime_.emplace(RuntimeOptions{.threads = 2});
      auto builder = runtime_->world(story);
      if (through == Interface::Ticks) builder.lockstep();
      return builder;
    }
  }

  std::optional<Runtime> runtime_;
};

}  // namespace bench
