#include "check/random_play.hpp"

#include <map>

namespace troupe::checker {
namespace {

class RandomPlayer {
public:
  RandomPlayer(Runner& runner, std::uint64_t seed)
      : runner_(runner), dice_(seed), passages_(runner.model.passages.all().size()), last_passed_(passages_.size()) {}

  void play() {
    constexpr std::size_t most_steps = 1000;
    const std::size_t most_idle_steps = std::size_t{32} * runner_.model.flows();
    ++number_;
    play_.moves.clear();
    runner_.sandbox.start(play_.seed = dice_.story_seed());
    // A play that the clock cut short would skew the odds, so the time is looked at only between them.
    for (std::size_t idle = 0; play_.moves.size() < most_steps * runner_.model.flows() && idle < most_idle_steps;) {
      const std::optional<Move> move = runner_.any_move(dice_);
      if (!move) break;
      const Outcome& outcome = runner_.extend(play_, *move);
      idle = outcome.woke ? 0 : idle + 1;
      if (outcome.ending != none) ++endings_[outcome.ending];
      for (const Address address : runner_.sandbox.tracer.passed) pass(address, move->flow);
      if (!runner_.goes_on() && Clock::now() > runner_.search.started + 2 * runner_.model.options.time) break;
    }
    for (std::uint32_t flow = 0; flow < runner_.model.flows(); ++flow) {
      const Standing standing = runner_.sandbox.standing(flow);
      ++plays_.total;
      plays_.errors += standing.kind == Standing::Faulted ? 1 : 0;
      plays_.unfinished += standing.is_over() ? 0 : 1;
    }
  }

  void report() {
    Search& search = runner_.search;
    const std::scoped_lock lock(search.mutex);
    for (std::size_t passage = 0; passage < passages_.size(); ++passage)
      search.passage_plays[passage] += passages_[passage];
    for (const auto& [address, count] : endings_) search.endings[address].plays += count;
    search.plays.total += plays_.total;
    search.plays.errors += plays_.errors;
    search.plays.unfinished += plays_.unfinished;
  }

private:
  void pass(Address address, std::uint32_t flow) {
    runner_.model.passages.for_each_at(address, [&](std::uint32_t passage) {
      auto& [play, flows] = last_passed_[passage];
      if (std::exchange(play, number_) != number_) flows = 0;
      if ((flows >> flow & 1) == 0) ++passages_[passage];
      flows |= FlowSet{1} << flow;
    });
  }

  Runner& runner_;
  Dice dice_;
  Play play_;
  std::uint64_t number_ = 0;
  std::vector<std::uint64_t> passages_;
  std::vector<std::pair<std::uint64_t, FlowSet>> last_passed_;  // By passage: the play, and which of its flows did.
  std::map<Address, std::uint64_t> endings_;
  CheckReport::Plays plays_;
};

}  // namespace

void play_at_random(Runner& runner, std::uint64_t plays, std::uint64_t seed) {
  RandomPlayer player(runner, seed);
  runner.sandbox.tracer.list_passages(true);
  for (; plays > 0 && runner.goes_on(); --plays) player.play();
  runner.sandbox.tracer.list_passages(false);
  player.report();
}

}  // namespace troupe::checker
