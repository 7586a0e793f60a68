#include <atomic>

#include <catch2/catch.hpp>

#include <troupe/troupe.hpp>

namespace rewinding {

using namespace troupe;

TEST_CASE("a step that reaches a pinned action does not run its earlier action again") {
  FrameLoop loop;
  Runtime runtime{{.threads = 1}};
  std::atomic<int> paid{0};
  const Story story =
      Story::from_source("EXTERNAL pay()\nEXTERNAL wave()\nVAR n = 0\n~ n++\n~ pay()\n~ wave()\n-> END");
  const World world =
      runtime.world(story).action("pay", [&] { ++paid; }).action("wave", [] {}, pinned_to(loop)).start();
  REQUIRE(world.spawn().advance().get().status == Status::Ended);
  REQUIRE(paid == 1);
}

}  // namespace rewinding
