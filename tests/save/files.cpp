#include <unistd.h>

#include "support.hpp"

namespace saves {

TEST_CASE("a save file is replaced whole, through links, with its permissions and no litter") {
  namespace fs = std::filesystem;
  const fs::path folder = fs::temp_directory_path() / ("troupe-saves-" + std::to_string(getpid()));
  fs::create_directories(folder);
  write_save(folder / "slot", {"a long first save"});
  const fs::perms shared = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_read;
  fs::permissions(folder / "slot", shared);
  fs::create_hard_link(folder / "slot", folder / "earlier");
  fs::create_symlink("slot", folder / "latest");

  write_save(folder / "latest", {"second"});
  CHECK(read_save(folder / "slot") == "second");
  CHECK(read_save(folder / "earlier") == "a long first save");
  CHECK(fs::is_symlink(folder / "latest"));
  CHECK(fs::status(folder / "slot").permissions() == shared);
  CHECK(code_of([&] { write_save(folder / "missing" / "slot", {}); }) == ErrorCode::Io);
  CHECK(code_of([&] { write_save(folder, {}); }) == ErrorCode::Io);
  CHECK(fs::remove_all(folder) == 4);
}

}  // namespace saves
