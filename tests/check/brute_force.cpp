// The checker against a search that uses only the public API, and tells states apart by all that they hold.

#include <deque>
#include <map>
#include <random>
#include <set>

#include "check/support.hpp"

namespace troupe::test {
namespace {

/// Writes stories whose every line and choice has words of its own. With one flow they loop, and the function `state`
/// tells all that they can read. With two, each flow ends after a few turns.
class MazeWriter {
public:
  MazeWriter(std::uint32_t seed, bool shared) : random_(seed), shared_(shared) {}

  std::string story() {
    std::string source =
        "INCLUDE troupe.ink\nLIST bag = rope, lamp\nVAR a = 0\nVAR b = 1\nVAR shown = 0\nVAR way = -> k1\n"
        "#@local\nVAR fuel = 3\n-> k0\n";
    std::string state = "{a} {b} {bag} {way} {MIN(TURNS_SINCE(-> k1), 3)} {MIN(side, 3)}";
    for (int knot = 0; knot < 3; ++knot) {
      source += fmt::format("=== k{}\n{}", knot, shared_ ? "~ fuel--\n{fuel == 0: -> END}\n" : "");
      source += fmt::format("{{{}\n- {}\n- {}\n}}\n", one_of({"cycle:", "stopping:"}), words(), words());
      source += statement();
      state += fmt::format(" {{MIN(k{0}, 3)}} {{k{0} % 2}}", knot);
      for (int choice = 0, choices = 2 + static_cast<int>(random_() % 2); choice < choices; ++choice) {
        const bool once = random_() % 5 == 0;
        source += fmt::format("{} (c{}) ", once ? "*" : "+", choice);
        if (random_() % 3 == 0) source += '{' + condition() + "} ";
        source += '[' + words() + "]\n";
        source += statement();
        if (!shared_ && random_() % 8 == 0) source += fmt::format("-> side({}) ->\n", ++count_);
        source += one_of({"-> k0\n", "-> k1\n", "-> k2\n", "-> k1\n", "-> k2\n", "-> way\n", "-> END\n"});
        if (once) state += fmt::format(" {{k{}.c{}}}", knot, choice);
      }
    }
    return source + "=== side(from)\n~ temp before = a\n+ [Aside {from} {before}]\n~ b = before\n->->\n" +
           "=== function flip(ref x)\n~ x = 2 - x\n=== function ready()\n~ return a != 1\n" +
           "=== function state()\n~ return \"" + state + "\"\n";
  }

private:
  std::string one_of(std::initializer_list<const char*> forms) { return forms.begin()[random_() % forms.size()]; }
  std::string words() { return fmt::format("W{}.", ++count_); }

  std::string condition() {
    return one_of({"a == 2", "a < 2", "b and a", "a != b", "not b", "bag ? lamp", "k0 > 1", "not k2", "k1 == 2",
                   "k2 % 2", "TURNS_SINCE(-> k1) == 1", "a == 0 and not side"});
  }

  std::string statement() {
    const std::string test = condition();
    switch (random_() % 12) {
    case 0: return fmt::format("{{{}: {{1 / (a - 2)}}}}\n", test);
    case 1: return fmt::format("~ troupe_assert(not ({0}), \"{1}\")\n{{{0}: Broken {1}}}\n", test, words());
    case 2:
    case 3: return fmt::format("{{{}:\n{}\n}}\n", test, words());
    case 4: return shared_ ? "-> wait_until(-> ready) ->\n" : "~ shown++\n~ way = -> k2\n";
    default:
      return one_of({"~ a = (a + 1) % 3\n", "~ a = (a + 1) % 3\n", "~ b = a\n", "~ a = 0\n", "~ flip(b)\n",
                     "~ bag += lamp\n", "~ bag = ()\n"});
    }
  }

  std::mt19937 random_;
  bool shared_;
  int count_ = 0;
};

constexpr const char* maze_assertion = "a + b < 4";

/// Plays every way, each from the start.
class BruteForce {
public:
  using Way = std::vector<std::pair<std::uint32_t, int>>;  ///< A flow, and its pick or else -1.

  BruteForce(const Story& story, std::uint32_t flows) : builder_(direct(story)), flows_(flows) {}

  /// False if there are too many states.
  bool run() {
    constexpr std::size_t most_states = 1200;
    visit({});
    for (std::size_t from = 0; from < nodes_.size() && nodes_.size() < most_states; ++from) {
      for (const auto& move : nodes_[from].moves) {
        Way way = nodes_[from].way;
        way.push_back(move);
        if (const std::optional<std::size_t> to = visit(way)) nodes_[from].next.push_back(*to);
      }
    }
    return nodes_.size() < most_states;
  }

  /// The fewest steps to a state that leads to no end; counting errors as ends, or not.
  [[nodiscard]] std::optional<std::size_t> nearest_dead_end(bool errors_end) const {
    const std::vector<bool> ends = can_end(errors_end);
    const auto stuck = std::find(ends.begin() + 1, ends.end(), false);
    return stuck != ends.end() ? std::optional(nodes_[stuck - ends.begin()].way.size()) : std::nullopt;
  }

  [[nodiscard]] bool is_dead_end(const Replay& replay) {
    Way way;
    for (const ReplayStep& step : replay.steps)
      way.emplace_back(step.flow, step.kind == ReplayStep::Kind::Pick ? static_cast<int>(step.index) : -1);
    return !can_end(false)[*visit(way)];
  }

  std::map<std::string, std::size_t> faults;  ///< The fewest steps to each.
  std::set<std::string> said;
  bool has_ending = false;

private:
  struct Node {
    Way way;
    Way moves = {};
    std::vector<std::size_t> next = {};
    bool ended = true;
    bool faulted = false;
  };

  [[nodiscard]] std::vector<bool> can_end(bool errors_end) const {
    std::vector<bool> ends(nodes_.size());
    for (bool changed = true; std::exchange(changed, false);) {
      for (std::size_t index = nodes_.size(); index-- > 0;) {
        const Node& node = nodes_[index];
        if (!ends[index] && (node.ended || (errors_end && node.faulted) ||
                             std::ranges::any_of(node.next, [&](std::size_t next) { return ends[next]; })))
          changed = ends[index] = true;
      }
    }
    return ends;
  }

  void note(const Turn& turn, std::size_t steps) {
    for (const Line& line : turn.lines) {
      said.insert(line.text);
      if (line.text.starts_with("Broken ")) faults.emplace(line.text.substr(7), steps);
    }
    const std::size_t place = turn.error.find("story.ink:");
    if (place != std::string::npos)
      faults.emplace(turn.error.substr(place, turn.error.find(' ', place) - place), steps);
    has_ending |= turn.status == Status::Ended;
  }

  /// Nothing if the last move only finds its flow asleep.
  std::optional<std::size_t> visit(const Way& way) {
    DirectWorld world = builder_.start();
    std::vector<DirectFlow> flows;
    while (flows.size() < flows_) flows.push_back(world.spawn());
    for (const auto& [index, pick] : way) {
      const Turn before = flows[index].last_turn();
      const Turn turn = pick < 0 ? flows[index].advance() : flows[index].choose(static_cast<std::size_t>(pick));
      if (&pick != &way.back().second) continue;
      if (turn.id == before.id) return std::nullopt;
      if (pick >= 0 && !turn.pick_refused) said.insert(before.choices[static_cast<std::size_t>(pick)].text);
      note(turn, way.size());
      if (world.get("a").as<int>() + world.get("b").as<int>() >= 4) faults.emplace(maze_assertion, way.size());
    }
    Node node{way};
    std::string key = flows_ == 1 ? flows[0].call("state").value.as<std::string>() : fmt::format("{}", nodes_.size());
    for (std::uint32_t index = 0; index < flows_; ++index) {
      const Turn turn = flows[index].last_turn();
      key += to_string(turn.status);
      node.ended &= turn.status == Status::Ended;
      node.faulted |= turn.status == Status::Faulted;
      if (turn.status == Status::Ready || turn.status == Status::Sleeping) node.moves.emplace_back(index, -1);
      for (const Choice& choice : turn.choices) {
        node.moves.emplace_back(index, static_cast<int>(choice.pick.index));
        key += choice.text;
      }
    }
    const auto [known, added] = seen_.emplace(key, nodes_.size());
    if (added) nodes_.push_back(std::move(node));
    return known->second;
  }

  WorldBuilder<DirectWorld> builder_;
  std::uint32_t flows_;
  std::deque<Node> nodes_;
  std::map<std::string, std::size_t> seen_;
};

std::map<std::string, std::size_t> faults_in(const CheckReport& report) {
  std::map<std::string, std::size_t> faults;
  for (const Finding& finding : report.findings) {
    if (finding.kind == Finding::Kind::Trap) continue;
    const std::string name = finding.kind == Finding::Kind::Error ? fmt::format("story.ink:{}", finding.where.line)
                             : finding.message.starts_with('W')   ? finding.message
                                                                  : maze_assertion;
    std::size_t& steps = faults.emplace(name, SIZE_MAX).first->second;
    steps = std::min(steps, finding.replay.steps.size());
  }
  return faults;
}

}  // namespace

TEST_CASE("on generated stories it agrees with brute force") {
  const std::uint32_t flows = GENERATE(1, 2);
  std::map<std::string, int> seen;
  const std::size_t count = flows == 1 ? 120 : 60;
  for (const std::uint64_t seed : testing::seeds(count)) {
    const std::string source = MazeWriter(static_cast<std::uint32_t>(seed), flows > 1).story();
    INFO(testing::replay_hint(seed) << " with " << flows << " flows:\n" << source);
    const Story story = Story::from_source(source);
    BruteForce oracle(story, flows);
    if (!oracle.run()) continue;
    const CheckReport report =
        check(story, by_steps({.flows = std::vector<SpawnOptions>(flows), .assertions = {maze_assertion}}));
    CAPTURE(report);
    REQUIRE(report.exhaustive);
    CHECK(faults_in(report) == oracle.faults);
    for (const Passage& passage : report.passages) {
      if (!passage.text.starts_with('W')) continue;
      CAPTURE(passage.text);
      CHECK((passage.reach == Reach::Reached) == oracle.said.contains(passage.text));
      ++seen[std::string(to_string(passage.reach))];
    }

    std::optional<std::size_t> nearest_trap;
    for (const Finding& finding : report.findings) {
      ++seen[std::string(to_string(finding.kind))];
      if (finding.kind != Finding::Kind::Trap) continue;
      nearest_trap = std::min(nearest_trap.value_or(SIZE_MAX), finding.replay.steps.size());
      if (flows == 1) CHECK(oracle.is_dead_end(finding.replay));
    }
    const std::optional<std::size_t> dead_end = oracle.nearest_dead_end(true);
    if (flows > 1) {
      CHECK(nearest_trap.has_value() == dead_end.has_value());
    } else if (!oracle.has_ending) {
      CHECK_FALSE(nearest_trap);
    } else if (dead_end) {
      CHECK(nearest_trap.value_or(SIZE_MAX) <= *dead_end);
    }
  }
  for (const char* sort : {"error", "assert", "trap", "reached", "impossible"}) {
    CAPTURE(sort, flows);
    CHECK((seen[sort] > 0 || testing::seeds(count).size() < count));
  }
}

}  // namespace troupe::test
