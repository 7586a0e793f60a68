#include <filesystem>
#include <fstream>
#include <future>
#include <random>
#include <thread>

#include <catch2/catch.hpp>

#include <troupe/save.hpp>

namespace troupe {

TEST_CASE("a save file is replaced whole, with no litter") {
  namespace fs = std::filesystem;
  using Catch::Contains;
  const fs::path folder =
      fs::temp_directory_path() / (L"Sauvegardes été 世界 " + std::to_wstring(std::random_device()()));
  const fs::path slot = folder / L"ячейка 🎭";
  fs::create_directories(folder);
  write_save(slot, {"a long\r\nfirst\n\x1A save"});
  CHECK(read_save(slot) == "a long\r\nfirst\n\x1A save");

  SECTION("and not written over") {
    fs::create_hard_link(slot, folder / "earlier");
    write_save(slot, {"second"});
    CHECK(read_save(slot) == "second");
    CHECK(read_save(folder / "earlier").starts_with("a long"));
    fs::remove(folder / "earlier");
  }
  SECTION("once another has let go of it") {
    std::ifstream held(slot);
    const auto scanner = std::async(std::launch::async, [&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(30));
      held.close();
    });
    write_save(slot, {"second"});
    CHECK(read_save(slot) == "second");
  }
  SECTION("or not at all") {
    const std::ifstream held(slot);
    CHECK_THROWS_WITH(write_save(slot, {"second"}), Contains("ячейка 🎭") && Contains("open in another program"));
    CHECK_THROWS_WITH(write_save(folder / "missing" / "slot", {}), Contains("cannot write"));
    CHECK_THROWS_WITH(write_save(folder, {}), Contains("not a regular file"));
    CHECK(read_save(slot).starts_with("a long"));
  }
  CHECK(fs::remove_all(folder) == 2);
}

}  // namespace troupe
