// Times steps that write the world and call a registry, alone and then among 10,000 flows that only read.
// Prints the steps a second as one line of JSON.

#include <atomic>
#include <chrono>
#include <deque>
#include <thread>

#include <fmt/core.h>

#include <troupe/troupe.hpp>

namespace {

using namespace troupe;

constexpr std::string_view source = R"(
EXTERNAL timer_start(seconds)
VAR sold = 0
=== writer
~ sold++
~ timer_start(sold)
+ [Again] -> writer
=== reader
So far {sold} are sold.
+ [Again] -> reader
)";

/// Flows that take one step after another, until their world stops.
class Crowd {
public:
  void start(const World& world, std::string_view knot, int flows) {
    for (int count = 0; count < flows; ++count) {
      Member& member = members_.emplace_back(world.spawn(knot));
      go_on(member, member.flow.advance());
    }
  }

  [[nodiscard]] double steps() const {
    std::uint64_t sum = 0;
    for (const Member& member : members_) sum += member.steps.load(std::memory_order_relaxed);
    return static_cast<double>(sum);
  }

private:
  struct Member {
    explicit Member(Flow spawned) : flow(std::move(spawned)) {}

    Flow flow;
    std::atomic<std::uint64_t> steps = 0;
  };

  static void go_on(Member& member, Future<Turn> answer) {
    answer.then([&member](const Result<Turn>& turn) {
      if (!turn) return;
      member.steps.fetch_add(1, std::memory_order_relaxed);
      go_on(member, member.flow.choose(turn.value().choices.at(0)));
    });
  }

  std::deque<Member> members_;
};

double rate(const Crowd& crowd) {
  const auto start = std::chrono::steady_clock::now();
  const double before = crowd.steps();
  std::this_thread::sleep_for(std::chrono::milliseconds(700));
  return (crowd.steps() - before) / std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

int main() {
  Crowd writers;
  Crowd readers;
  Runtime runtime({.threads = 2});
  const World world = runtime.world(Story::from_source(source)).kind(Timer{}).start();
  writers.start(world, "writer", 100);
  const double alone = rate(writers);
  readers.start(world, "reader", 10'000);
  const double among_readers = rate(writers);
  fmt::print("{{\"alone\": {:.0f}, \"among_readers\": {:.0f}, \"readers\": {:.0f}}}\n", alone, among_readers,
             rate(readers));
}
