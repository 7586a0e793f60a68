#include <cstddef>
#include <pthread.h>

#include <catch2/catch.hpp>

#include <troupe/troupe.hpp>

namespace thread_start {

/// While one exists, each new thread asks for a stack that no machine can map.
class NoNewThreads {
public:
  NoNewThreads() {
    pthread_getattr_default_np(&usual_);
    pthread_attr_t huge;
    pthread_attr_init(&huge);
    pthread_attr_setstacksize(&huge, std::size_t{1} << 60);
    pthread_setattr_default_np(&huge);
    pthread_attr_destroy(&huge);
  }
  NoNewThreads(const NoNewThreads&) = delete;
  NoNewThreads& operator=(const NoNewThreads&) = delete;
  ~NoNewThreads() {
    pthread_setattr_default_np(&usual_);
    pthread_attr_destroy(&usual_);
  }

private:
  pthread_attr_t usual_{};
};

TEST_CASE("a runtime whose threads will not start throws, and a later one works") {
  {
    const NoNewThreads no_new_threads;
    CHECK_THROWS_WITH(troupe::Runtime({.threads = 3}),
                      Catch::Contains("cannot start the runtime's threads") && Catch::Contains("which is 3"));
  }
  troupe::Runtime runtime({.threads = 3});
  CHECK(runtime.world(troupe::Story::from_source("Hello.")).start().spawn().advance().get().text() == "Hello.\n");
}

}  // namespace thread_start
