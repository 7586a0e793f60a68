// How long each kind of runaway story takes to fault under the default limits, and how much memory it takes by then.
// Usage: runaways_bench [PART_OF_A_NAME]

#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <unistd.h>

#include <sys/resource.h>
#include <sys/wait.h>

#include "vm/runaway_stories.hpp"

namespace {

void measure(const troupe::test::Runaway& runaway) {
  troupe::DirectWorld world =
      troupe::test::start_for_runaways(troupe::direct(troupe::Story::from_source(runaway.source)));
  const std::clock_t start = std::clock();
  const troupe::Turn turn = world.spawn().advance(runaway.pace);
  const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const std::size_t limit = turn.error.find("Limits::");
  fmt::print(
      "{:34} {:5.2f} s {:4} MiB  {}\n", runaway.name, seconds, usage.ru_maxrss / 1024,
      limit == std::string::npos ? "NO LIMIT: " + turn.error : turn.error.substr(limit, turn.error.find('\n') - limit));
  std::fflush(stdout);
}

}  // namespace

int main(int argc, char** argv) {
  constexpr int scale = 22;  // Strings of 4 MiB.
  constexpr unsigned most_seconds = 30;
  for (const troupe::test::Runaway& runaway : troupe::test::runaway_stories(scale)) {
    if (argc > 1 && runaway.name.find(argv[1]) == std::string::npos) continue;
    // The peak is a process's, so each story has one of its own.
    if (fork() == 0) {
      alarm(most_seconds);
      measure(runaway);
      std::_Exit(0);
    }
    int status = 0;
    wait(&status);
    if (status != 0) fmt::print(stderr, "{}: did not finish\n", runaway.name);
  }
}
