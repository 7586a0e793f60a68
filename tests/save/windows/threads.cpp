#include <thread>

#include <catch2/catch.hpp>

TEST_CASE("a thread's storage outlives its destructors") {
  static int seen = 0;
  static thread_local int kept = 0;
  struct Reader {
    ~Reader() { seen = kept; }
  };
  std::thread([] {
    kept = 7;
    thread_local const Reader reader;
  }).join();
  CHECK(seen == 7);
}
