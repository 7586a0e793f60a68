// Saves, loads and reloads that race free-running steps on real threads.

#include <atomic>
#include <fstream>
#include <iterator>
#include <optional>
#include <string>
#include <vector>

#include <catch2/catch.hpp>

#include <troupe/direct.hpp>
#include <troupe/runtime.hpp>

#include "threads/support.hpp"

namespace racing_saves {

using namespace troupe;
using stress::eventually;

constexpr int customers = 24;
constexpr int sleepers = 8;

struct Notes {
  static constexpr std::string_view KIND = "Note";
  using Resource = int;
  using SaveKey = int;

  static std::optional<int> save_key(const HostContext& /*context*/, int value) { return value; }
  static std::optional<int> resolve(LoadContext& /*context*/, int value) { return value; }

  static void install(auto& builder) {
    builder.action("print_note", [](Registry<Notes>& notes, int value) { return notes.mint(value); });
    builder.query("value_of", [](const Registry<Notes>& notes, const Handle& note) {
      const int* value = notes.get(note);
      return value != nullptr ? *value : -1;
    });
  }
};

/// An edit moves every variable and count to another cell.
Story bank_story(bool edited) {
  std::ifstream file(TROUPE_TESTS_DIR "/threads/bank.ink");
  const std::string source(std::istreambuf_iterator<char>(file), {});
  return Story::from_source((edited ? "VAR interest = 5\n" : "") + source);
}

/// A world whose flows play on from their own callbacks, without a pause, until it is closed.
class Bank {
public:
  Bank() : world(runtime_.world(bank_story(false)).kind(Notes{}).on_event(listener()).start()) {
    for (int count = 0; count < sleepers; ++count) world.spawn("wait_for_closing").advance().get();
    for (int count = 0; count < customers; ++count) flows.push_back(world.spawn("counter"));
    for (const Flow& flow : flows) flow.advance().get();
    for (const Flow& flow : flows) ask_where(flow);
  }

  /// So that whatever comes next starts among steps in flight.
  void let_steps_run() {
    const int before = steps_;
    REQUIRE(eventually([&] { return steps_ > before + customers; }));
  }

  /// Brings every flow to rest, and checks what must hold however the run went.
  void close() {
    closing_ = true;
    REQUIRE(eventually([&] { return at_rest_ == customers; }));
    CHECK(wrong_ == 0);
    CHECK(woken_ == 0);
    world.set("closed", true).get();
    CHECK(eventually([&] { return woken_ == sleepers; }));
    CHECK(world.get("forgeries").get() == 0);
  }

  std::vector<Flow> flows;

private:
  std::function<void(Event)> listener() {
    return [this](const Event& event) { woken_ += event.woke ? 1 : 0; };
  }

  void ask_where(const Flow& flow) { await(flow, flow.last_turn()); }

  void await(const Flow& flow, Future<Turn> answer) {
    answer.then([this, flow](Result<Turn> turn) {
      const int steps = ++steps_;
      // A load makes the pick of a turn before it stale, and nothing else may go wrong.
      if (turn ? turn->status == Status::Faulted : turn.error().code() != ErrorCode::Stale) ++wrong_;
      if (closing_) return static_cast<void>(++at_rest_);
      if (!turn) return ask_where(flow);
      await(flow, turn->ended() ? flow.jump("counter") : flow.choose(turn->choices.at(steps % 7 / 3)));
    });
  }

  std::atomic<int> steps_{0};
  std::atomic<int> wrong_{0};
  std::atomic<int> woken_{0};
  std::atomic<int> at_rest_{0};
  std::atomic<bool> closing_{false};
  Runtime runtime_{{.threads = 4}};

public:
  const World world;
};

/// Checks that a save is of one moment, and returns its number of loans.
int audit(const Save& save) {
  static const Story story = bank_story(true);
  DirectWorld world = direct(story).kind(Notes{}).start();
  const DirectLoad load = world.load(save.json);
  CHECK(load.flows.size() == customers + sleepers);
  CHECK(load.loaded.losses().empty());
  CHECK(load.loaded.rehydration.rebound.size() == save.tokens.size());

  int lent = 0;
  for (const DirectFlow& flow : load.flows) lent += flow.get("purse").as<int>();
  CHECK(world.get("vault") == -lent);
  CHECK(world.get("loans") == lent);
  CHECK(world.get("forgeries") == 0);
  if (const Value note = world.get("last_note"); note.is<Handle>()) {
    CHECK(world.with_registry<Notes>([&](const Registry<Notes>& notes) {
      const int* value = notes.get(note.as<Handle>());
      return value != nullptr && *value == lent;
    }));
  }
  return lent;
}

TEST_CASE("each save among free-running steps is one moment", "[saves]") {
  Bank bank;
  int loans = 0;
  for (int round = 0; round < 15; ++round) {
    bank.let_steps_run();
    std::vector<Future<Save>> overlapping;
    overlapping.reserve(3);
    for (int count = 0; count < 3; ++count) overlapping.push_back(bank.world.save());
    for (Future<Save>& save : overlapping) {
      const int later = audit(save.get());
      CHECK(later >= std::exchange(loans, later));
    }
  }
  bank.close();
  CHECK(loans > 0);
}

TEST_CASE("a load among free-running steps replaces all or nothing", "[saves]") {
  Bank bank;
  for (int round = 0; round < 15; ++round) {
    bank.let_steps_run();
    const std::string saved = bank.world.save().get().json;
    bank.let_steps_run();
    Future<Save> before = bank.world.save();
    Future<LoadResult> damaged = bank.world.load(saved.substr(0, saved.size() / 2));
    Future<LoadResult> whole = bank.world.load(saved);
    Future<Save> after = bank.world.save();
    CHECK(damaged.result().error().code() == ErrorCode::BadSave);
    CHECK(whole.get().losses().empty());
    audit(before.get());
    audit(after.get());
  }
  bank.close();
  const Save last = bank.world.save().get();
  audit(last);
  CHECK(bank.world.collect().get().at("Note").live == last.tokens.size());
}

TEST_CASE("a reload among free-running steps loses no step, resource or sleeper", "[saves]") {
  const std::vector stories{bank_story(true), bank_story(false)};
  Bank bank;
  int loans = 0;
  for (std::size_t round = 0; round < 16; ++round) {
    bank.let_steps_run();
    const int seen = bank.world.get("loans").get().as<int>();
    Future<Save> before = bank.world.save();
    const LoadResult reloaded = bank.world.reload(stories[round % 2]).get();
    CHECK(std::ranges::all_of(reloaded.report.flows, &FlowReport::resumed));
    CHECK(reloaded.rehydration.dead_ephemeral.empty());
    CHECK(audit(before.get()) >= seen);
    loans = audit(bank.world.save().get());
    CHECK(loans >= seen);
  }
  bank.close();
  CHECK(loans > 0);
}

TEST_CASE("a flow is saved and loaded while it and the others step, and the world is saved", "[saves]") {
  Bank bank;
  std::atomic<int> failures{0};
  stress::on_threads(3, [&](int thread) {
    for (int round = 0; round < 40; ++round) {
      if (thread == 0) {
        failures += bank.world.save().get().failures.empty() ? 0 : 1;
        continue;
      }
      const Flow& flow = bank.flows[static_cast<std::size_t>(round) % 4];
      const Save save = flow.save_flow_state().get();
      const LoadResult loaded = flow.load_flow_state(save.json).get();
      failures += loaded.losses().empty() && loaded.rehydration.rebound.size() == save.tokens.size() ? 0 : 1;
    }
  });
  CHECK(failures == 0);
  bank.close();
}

}  // namespace racing_saves
