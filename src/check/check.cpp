// One check, from its options to its report.
//
// The calling thread sweeps every state, breadth first, which gives the shortest plays, the traps, and the proof that
// nothing is left. Explorers on the other threads look for what lies deeper than that can go in the time. Each fault is
// then shortened, and confirmed in an ordinary world.

#include <algorithm>
#include <future>
#include <tuple>

#include <fmt/format.h>

#include <troupe/check.hpp>
#include <troupe/direct.hpp>

#include "check/explorer.hpp"
#include "check/knot_map.hpp"
#include "check/overflow.hpp"
#include "check/random_play.hpp"
#include "check/replayer.hpp"
#include "check/shorten.hpp"
#include "check/sweep.hpp"

namespace troupe {
namespace checker {
namespace {

/// The other threads of a search, which it stops and waits for.
class Helpers {
public:
  explicit Helpers(Search& search) : search_(search) {}
  Helpers(const Helpers&) = delete;
  Helpers& operator=(const Helpers&) = delete;
  ~Helpers() { search_.stopped = true; }

  /// Calls `work(runner, number)` on each, numbered from 1.
  void start(Clock::time_point deadline, const std::function<void(Runner&, unsigned)>& work) {
    for (unsigned number = 1; number < search_.model.options.threads; ++number) {
      threads_.push_back(std::async(std::launch::async, [this, deadline, work, number] {
        Runner runner(search_, deadline);
        work(runner, number);
      }));
    }
  }

  /// Throws whatever one of them did.
  void wait() {
    for (std::future<void>& thread : threads_) thread.get();
  }

private:
  Search& search_;
  std::vector<std::future<void>> threads_;
};

class Check {
public:
  explicit Check(const Model& model)
      : model_(model),
        options_(model.options),
        search_(model),
        deadline_(search_.after(1)),
        runner_(search_, deadline_) {
    if (options_.progress) runner_.on_tick = [this] { tell_progress(); };
  }

  CheckReport run() {
    Replayer replayer(runner_);  // First, since it refuses what the host's own policy would.
    options_.random_only ? only_play() : search();
    runner_.on_tick = {};
    CheckReport report{
        .exhaustive = swept_all_ && overflow_ == none, .flows = model_.flows(), .files = model_.program.tree.files};
    if (!report.exhaustive) report.bounds = bounds();
    add_findings(report, replayer);
    add_passages(report);
    for (const auto& [address, ending] : search_.endings) report.endings.push_back(ending);
    report.plays = search_.plays;
    report.map = map_knots(model_, report);
    runner_.count_steps();
    report.states = search_.steps;
    report.seconds = search_.seconds();
    return report;
  }

private:
  void tell_progress() {
    CheckProgress progress{search_.steps, search_.seconds()};
    const std::vector<bool> reached = search_.reached();
    for (std::size_t index = 0; index < reached.size(); ++index) {
      if (!model_.passages.all()[index].is_line()) continue;
      ++progress.lines;
      progress.lines_reached += reached[index] ? 1 : 0;
    }
    {
      const std::scoped_lock lock(search_.mutex);
      for (const auto& [cause, candidate] : search_.candidates)
        progress.findings += search_.is_fault(candidate.fault) ? 1 : 0;
    }
    if (!options_.progress(progress)) search_.interrupted = search_.stopped = true;
  }

  void only_play() {
    const auto play = [this](Runner& runner, unsigned number) {
      const std::uint64_t share = (options_.plays + options_.threads - 1 - number) / options_.threads;
      play_at_random(runner, options_.plays != 0 ? share : UINT64_MAX, number);
    };
    Helpers helpers(search_);
    helpers.start(deadline_, play);
    play(runner_, 0);
    helpers.wait();
  }

  void search() {
    // A small story is done before any other thread starts, so its report is the same in every run. One whose steps
    // are slow must not keep the explorers waiting.
    constexpr std::uint64_t steps_alone = 20'000;
    constexpr std::uint64_t slice = 2000;
    if (options_.plays != 0) {
      runner_.set_deadline(search_.after(0.1));
      play_at_random(runner_, options_.plays, 0);
      runner_.set_deadline(deadline_);
    }
    sweep(steps_alone, search_.after(0.05));
    if (finished_) return;
    Helpers helpers(search_);
    helpers.start(deadline_, [](Runner& runner, unsigned number) {
      for (Explorer explorer(runner, number); runner.goes_on();) explorer.explore();
    });
    Explorer explorer(runner_, 0);
    for (std::uint64_t swept = 0, explored = 0; !finished_ && runner_.goes_on();) {
      // A sweep gets all of this thread while there are others, and it may yet be exhaustive. Otherwise it gets half of
      // it; and a fifth, once it has been complete for one seed.
      const std::uint64_t ratio = seeds_swept_ > 0 ? 4 : options_.threads > 1 && search_.doubts == 0 ? 0 : 1;
      if (worth_sweeping_ && swept * ratio <= explored) {
        const std::uint64_t before = runner_.sandbox.steps();
        sweep(slice, deadline_);
        swept += runner_.sandbox.steps() - before;
      } else {
        explored += explorer.explore();
      }
    }
    search_.stopped = true;
    helpers.wait();
    if (sweep_) sweep_->offer_traps();
    sweep_.reset();
  }

  /// Goes on with the sweep for about so many steps or until a time, or begins the next seed's.
  void sweep(std::uint64_t steps, Clock::time_point until) {
    const std::uint64_t last = runner_.sandbox.steps() + steps;
    if (!sweep_) {
      const auto seed = static_cast<std::int32_t>(seeds_swept_ % INT32_MAX + 1);
      runner_.sandbox.start(seed);
      sweep_.emplace(runner_, Play{seed}, options_.memory_bytes / 4 * 3);
    }
    sweep_->run(SIZE_MAX, [&] { return runner_.sandbox.steps() >= last || runner_.last_look() >= until; });
    out_of_memory_ = !sweep_->is_complete() && sweep_->is_full();
    if (!sweep_->is_complete() && !out_of_memory_) return;
    sweep_->offer_traps();
    const unsigned doubts = sweep_->doubts | (out_of_memory_ || has_seen_shuffled_lines() ? 0 : Seeds);
    if (!out_of_memory_) overflow_ = std::min(overflow_, find_overflows(sweep_->graph()).front());
    sweep_.reset();
    search_.doubts |= doubts;
    seeds_swept_ += out_of_memory_ ? 0 : 1;
    worth_sweeping_ = !out_of_memory_ && (doubts & Seeds) != 0;
    // Luck can make up for these doubts. With only the others, more time would find nothing more.
    finished_ = !out_of_memory_ && (doubts & (Seeds | HostState | ManyAnswers)) == 0;
    swept_all_ = finished_ && doubts == 0;
  }

  /// A shuffle that only picks among words is no part of a state, so its lines may take other seeds to reach.
  [[nodiscard]] bool has_seen_shuffled_lines() const {
    const std::vector<bool> reached = search_.reached();
    for (Address address = 0; address < model_.program.code.size(); ++address) {
      if (model_.program.code[address].op != Op::Shuffle || !model_.relevance.reads_in(address, address + 1).empty() ||
          !search_.coverage.has_run(model_.flow.begin(model_.flow.block_at(address))))
        continue;
      for (const Address words : model_.relevance.shuffled_words(address)) {
        const std::uint32_t line = model_.passages.line_at(words);
        if (line != none && !reached[line]) return false;
      }
    }
    return true;
  }

  [[nodiscard]] std::vector<std::string> bounds() const {
    std::vector<std::string> all;
    const auto add_if = [&](bool holds, std::string bound) {
      if (holds) all.push_back(std::move(bound));
    };
    const std::string limit = search_.interrupted                     ? "interrupted: it was stopped"
                              : search_.steps >= options_.most_states ? "states: it reached its limit"
                                                                      : "time: it ran out";
    add_if(options_.random_only, "random: it only played at random");
    add_if(!options_.random_only && !finished_ && !out_of_memory_ && seeds_swept_ == 0,
           fmt::format("{} with states still to try", limit));
    add_if(out_of_memory_, fmt::format("memory: the states did not fit in {} MB", options_.memory_bytes >> 20));
    const unsigned doubts = search_.doubts;
    add_if((doubts & Seeds) != 0,
           "seeds: random numbers decide the way" +
               (seeds_swept_ > 0 ? fmt::format(", and every state was tried for only {} of the seeds", seeds_swept_)
                                 : ""));
    add_if((doubts & Timing) != 0, "clock: the story can tell times between those at which the clock was stopped");
    add_if((doubts & HostState) != 0,
           "host: its bindings may have state of their own, which the search cannot compare");
    add_if((doubts & ManyAnswers) != 0, "stubs: one step has too many ways to go to try them all");
    add_if((doubts & CutShort) != 0, "long steps: some were cut short");
    add_if((doubts & NoAnswer) != 0,
           fmt::format("externals: it went no further than calls to '{}', whose results need a stub",
                       fmt::join(search_.unanswered, "', '")));
    if (overflow_ != none)
      all.push_back("overflow: it did not try what happens after " + describe_overflow(model_, overflow_));
    return all;
  }

  void add_findings(CheckReport& report, Replayer& replayer) {
    // A sweep of every state has seen each trap from the start, and another's name for one would only repeat it.
    std::erase_if(search_.candidates, [&](const auto& entry) {
      return !search_.is_fault(entry.second.fault) || (swept_all_ && entry.first.is_trap() && !entry.second.swept);
    });
    runner_.only_looks = true;
    const double share = 0.1 / static_cast<double>(std::max<std::size_t>(search_.candidates.size(), 1));
    std::size_t unconfirmed = 0;
    for (auto& [cause, candidate] : search_.candidates) {
      runner_.set_deadline(search_.after(share));
      if (!swept_all_ && !search_.interrupted) shorten(runner_, candidate);
      runner_.set_deadline(search_.after(share));
      std::optional<Finding> finding = replayer.confirm(candidate);
      unconfirmed += finding ? 0 : 1;
      if (finding) report.findings.push_back(std::move(*finding));
    }
    std::ranges::stable_sort(report.findings, {},
                             [](const Finding& one) { return std::tie(one.where.file, one.where.line); });
    if (unconfirmed == 0) return;
    report.exhaustive = false;
    report.bounds.push_back(
        fmt::format("replays: {} faults did not happen again, and are left out; if the bindings "
                    "have state of their own, give the check a way to reset it",
                    unconfirmed));
  }

  void add_passages(CheckReport& report) const {
    std::vector<Address> roots = model_.starts;
    if (const story::ContainerId declarations = model_.program.layout.child(0, story::made_names::declarations);
        declarations != none)
      roots.push_back(model_.program.containers[declarations].entry);
    const std::vector<bool> reachable = model_.flow.reachable_from(roots);
    const std::vector<bool> linked =
        model_.passages.where([&](Address at) { return reachable[model_.flow.block_at(at)]; });
    const std::vector<bool> reached = search_.reached();
    report.passages = model_.passages.all();
    for (std::size_t index = 0; index < reached.size(); ++index) {
      report.passages[index].plays = search_.passage_plays[index];
      report.passages[index].reach = reached[index]      ? Reach::Reached
                                     : !linked[index]    ? Reach::Unlinked
                                     : report.exhaustive ? Reach::Impossible
                                                         : Reach::Missed;
    }
  }

  const Model& model_;
  const CheckOptions& options_;
  Search search_;
  const Clock::time_point deadline_;
  Runner runner_;
  std::optional<Sweep> sweep_;
  std::uint64_t seeds_swept_ = 0;
  bool worth_sweeping_ = true;
  bool out_of_memory_ = false;
  bool finished_ = false;
  bool swept_all_ = false;  // It has tried every state, short of an overflow.
  Slot overflow_ = none;
};

}  // namespace
}  // namespace checker

CheckReport detail::check(const Story& story, const WorldPlan& plan, const CheckOptions& options) {
  const checker::Model model(story, plan, options);
  return checker::Check(model).run();
}

std::vector<Finding> detail::replay(const Story& story, const WorldPlan& plan, const CheckOptions& options,
                                    const Replay& replay, const ReplayListener& listener) {
  const checker::Model model(story, plan, options);
  checker::Search search(model);
  checker::Runner runner(search, search.after(1));
  runner.only_looks = true;
  return checker::Replayer(runner).replay(replay, listener);
}

CheckReport check(const Story& story, const CheckOptions& options) { return check(direct(story).fallback(), options); }

}  // namespace troupe
