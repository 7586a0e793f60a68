#include "check/explorer.hpp"

#include <algorithm>

#include "check/consumers.hpp"
#include "check/outlook.hpp"
#include "story/hash.hpp"

namespace troupe::checker {

Explorer::Tactic Explorer::next_tactic() {
  constexpr std::array<std::uint64_t, Tactics> shares{2, 6, 3, 6, 4, 1};
  std::size_t next = 0;
  for (std::size_t tactic = 0; tactic < Tactics; ++tactic) {
    if (spent_[tactic] * shares[next] < spent_[next] * shares[tactic]) next = tactic;
  }
  return static_cast<Tactic>(next);
}

std::uint64_t Explorer::explore() {
  const Tactic tactic = next_tactic();
  using enum Corpus::Prefer;
  constexpr std::array<Corpus::Prefer, Tactics> preferences{Nothing, Nothing, Goals, Goals, Luck, Nothing};
  const Corpus::Lead lead =
      tactic != PlayThrough ? runner_.search.corpus.choose(dice_, preferences[tactic]) : Corpus::Lead{};
  const Waypoint* waypoint = lead.waypoint.get();
  const std::uint64_t before = sandbox_.steps();
  const std::uint64_t known = runner_.discoveries();
  if (tactic == PlayThrough) {
    play_through();
  } else if (waypoint != nullptr && tactic == Mutate) {
    mutate(waypoint->play.whole());
  } else if (waypoint != nullptr && waypoint->drew && tactic == Reseed) {
    reseed(waypoint->play.whole());
  } else if (tactic == Project) {
    go_to(dice_.one_in(2) ? nullptr : waypoint, true);
    project(lead.goal);
  } else {
    const bool afresh = dice_.one_in(16);
    go_to(afresh ? nullptr : waypoint, dice_.one_in(4));
    walk(dice_.of_any_size(afresh ? 11 : 8));
    if (tactic == SeekTrap) seek_trap();
  }
  const std::uint64_t steps = sandbox_.steps() - before + 1;
  runner_.search.corpus.charge(lead, steps);
  if (runner_.discoveries() != known) return 0;
  spent_[tactic] += steps;
  return steps;
}

/// Goes to a waypoint, or to a state on its way, or else to the start.
void Explorer::go_to(const Waypoint* waypoint, bool may_go_back) {
  if (waypoint == nullptr) {
    play_ = {(runner_.search.doubts & Seeds) != 0 ? dice_.story_seed() : 1};
    return sandbox_.start(play_.seed);
  }
  play_ = waypoint->play.whole();
  sandbox_.restore(waypoint->snapshot);
  if (!sandbox_.moves().empty() && !(may_go_back && dice_.one_in(2))) return;
  play_.moves.resize(play_.moves.size() - std::min(play_.moves.size(), dice_.of_any_size(6)));
  sandbox_.start(play_.seed, play_.moves);
}

/// Much of a long game is reached soonest by plain random play.
void Explorer::play_through() {
  constexpr std::size_t most_steps = 1000;
  go_to(nullptr, false);
  while (play_.moves.size() < most_steps && runner_.goes_on()) {
    const std::optional<Move> move = runner_.any_move(dice_);
    if (!move) return;
    runner_.extend(play_, *move);
  }
}

/// Some walks keep to their favourite choices, since no fair walk picks the same one a hundred times.
void Explorer::walk(std::size_t steps) {
  const std::size_t loyalty = dice_.one_in(2) ? 0 : dice_.of_any_size(8);
  const std::uint64_t taste = dice_.any();
  for (; steps > 0 && runner_.goes_on(); --steps) {
    std::optional<Move> move = runner_.any_move(dice_);
    if (!move) return;
    if (move->kind == Move::Kind::Pick && !dice_.one_in(loyalty + 1)) {
      for (const Move& other : sandbox_.moves()) {
        if (other.kind != Move::Kind::Pick || other.flow != move->flow ||
            story::mix(taste, other.site) <= story::mix(taste, move->site))
          continue;
        move->index = other.index;
        move->site = other.site;
      }
    }
    runner_.extend(play_, *move);
  }
}

bool Explorer::follow(Move move) {
  const std::optional<Move> made = sandbox_.allows_alike(move) ? move : runner_.any_move(dice_);
  if (made) runner_.extend(play_, *made);
  return made && runner_.goes_on();
}

/// Plays again with a few moves changed, added, repeated or left out.
void Explorer::mutate(const Play& original) {
  constexpr Move any{.kind = Move::Kind::Pick};  // No choice has its site.
  std::vector<Move> moves = original.moves;
  for (std::size_t changes = dice_.of_any_size(2); changes > 0 && !moves.empty(); --changes) {
    const auto at = moves.begin() + static_cast<std::ptrdiff_t>(dice_.below(moves.size()));
    const auto end = at + std::min(moves.end() - at, static_cast<std::ptrdiff_t>(dice_.of_any_size(3)));
    const std::vector<Move> part(at, end);
    switch (dice_.below(6)) {
    case 0: moves.insert(at, any); break;
    case 1: moves.insert(at, part.begin(), part.end()); break;
    case 2: moves.erase(at, end); break;
    default: *at = any;
    }
  }
  play_ = {original.seed};
  sandbox_.start(play_.seed);
  if (std::ranges::all_of(moves, [&](const Move& move) { return follow(move); })) walk(dice_.of_any_size(4));
}

/// Plays again with other seeds. What comes before the first random number is played only once.
void Explorer::reseed(const Play& original) {
  constexpr std::uint64_t steps_of_one_go = 2000;
  play_ = {original.seed};
  sandbox_.start(play_.seed);
  std::size_t same = 0;
  for (; same < original.moves.size(); ++same) {
    Move move = original.moves[same];
    if (sandbox_.allows(move)) sandbox_.take(move);
    if (sandbox_.context().drew) break;
  }
  play_.moves.assign(original.moves.begin(), original.moves.begin() + static_cast<std::ptrdiff_t>(same));
  sandbox_.start(play_.seed, play_.moves);
  Snapshot before_draws = sandbox_.snapshot();
  const std::uint64_t last = sandbox_.steps() + steps_of_one_go + 8 * same;
  for (std::uint64_t tries = 0; tries < steps_of_one_go && sandbox_.steps() < last && runner_.goes_on(); ++tries) {
    play_.moves.resize(same);
    play_.seed = before_draws.seed = dice_.story_seed();
    sandbox_.restore(before_draws);
    for (std::size_t next = same; next < original.moves.size() && follow(original.moves[next]);) ++next;
  }
}

/// The slots that a decision reads; and those again with each of a few that are read near it, or near their writes.
std::vector<std::vector<Slot>> Explorer::slots_for(Goal goal) {
  constexpr Address longest_condition = 64;
  const Model& model = runner_.model;
  const std::vector<Relevance::Read>& reads = model.relevance.reads();
  std::vector<Slot> slots;
  const auto add = [&](Slot slot) {
    if (slot != none && slot != model.relevance.random_slot()) slots.push_back(slot);
  };
  const Address decision = goal != none ? decision_of(goal) : none;
  if (goal != none) {
    for (const Relevance::Read& read :
         model.relevance.reads_in(decision - std::min(decision, longest_condition), decision)) {
      if (outcome_of(model.program, read.at) == decision) add(read.slot);
    }
  }
  const std::vector<Slot> own = slots;
  for (std::size_t more = dice_.below(5); more > 0 && !reads.empty(); --more) {
    Address near = goal != none && !dice_.one_in(4) ? decision : reads[dice_.below(reads.size())].at;
    if (!slots.empty() && dice_.one_in(2)) {
      const auto writes = std::ranges::equal_range(model.writes, slots[dice_.below(slots.size())], {},
                                                   &std::pair<vm::Cell, Address>::first);
      if (!writes.empty()) near = writes[static_cast<std::ptrdiff_t>(dice_.below(writes.size()))].second;
    }
    const auto middle =
        static_cast<std::size_t>(std::ranges::lower_bound(reads, near, {}, &Relevance::Read::at) - reads.begin());
    const std::size_t away = dice_.of_any_size(5);
    add(reads[dice_.one_in(3) ? std::min(middle + away, reads.size()) - 1 : middle - std::min(middle, away)].slot);
  }
  std::vector<std::vector<Slot>> groups{own};
  for (const Slot extra : std::span(slots).subspan(own.size())) groups.emplace_back(own).push_back(extra);
  if (groups.size() > 2) groups.push_back(slots);
  return groups;
}

std::size_t Explorer::room() const { return runner_.model.options.memory_bytes / 8 / runner_.model.options.threads; }

void Explorer::project(Goal goal) {
  // Each size of sweep gets about as much of the time as another.
  std::size_t most_states = 1000;
  while (dice_.one_in(2) && most_states < 100'000) most_states *= 2;
  const std::size_t width = std::size_t{4} << dice_.below(7);
  Sweep(runner_, play_, room(), Projection(slots_for(goal), width)).run(most_states, [] { return false; });
}

void Explorer::seek_trap() {
  const Model& model = runner_.model;
  bool suspect = false;
  for (std::uint32_t flow = 0; flow < model.flows(); ++flow) {
    const Standing standing = sandbox_.standing(flow);
    suspect |= standing.kind == Standing::Asleep || (!standing.is_over() && runner_.search.can_end(flow));
  }
  if (!suspect || !model.options.traps) return;
  // A long game has no ending nearby, so a large look at the start would take the time of all the other tactics.
  const auto most_states = std::min<std::uint64_t>(64 * dice_.of_any_size(10), 256 + spent_[SeekTrap]);
  seek_traps(runner_, play_, static_cast<std::size_t>(most_states), room());
}

}  // namespace troupe::checker
