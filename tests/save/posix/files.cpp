#include <unistd.h>

#include <sys/resource.h>
#include <sys/stat.h>

#include "save/support.hpp"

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

TEST_CASE("a save file keeps its owner, follows a dangling link, and reports no failure once it is replaced") {
  namespace fs = std::filesystem;
  const fs::path folder = fs::temp_directory_path() / ("troupe-slots-" + std::to_string(getpid()));
  fs::create_directories(folder / "slots");

  SECTION("a dangling link") {
    fs::create_symlink("slots/next", folder / "latest");
    fs::create_symlink("first", folder / "slots/next");
    write_save(folder / "latest", {"new"});
    CHECK(read_save(folder / "slots/first") == "new");
    CHECK(fs::is_symlink(folder / "latest"));
    CHECK(fs::status(folder / "latest").permissions() == (fs::perms::owner_read | fs::perms::owner_write));
    fs::create_symlink("circle", folder / "circle");
    CHECK(code_of([&] { write_save(folder / "circle", {}); }) == ErrorCode::Io);
  }
  SECTION("another's file, which only root can make") {
    write_save(folder / "slot", {"old"});
    const uid_t owner = geteuid() == 0 ? 1234 : geteuid();
    const gid_t group = geteuid() == 0 ? 4321 : getegid();
    REQUIRE(chown((folder / "slot").c_str(), owner, group) == 0);
    write_save(folder / "slot", {"new"});
    struct stat found{};
    REQUIRE(stat((folder / "slot").c_str(), &found) == 0);
    CHECK(std::pair(found.st_uid, found.st_gid) == std::pair(owner, group));
  }
  SECTION("a name as long as a name can be") {
    write_save(folder / std::string(255, 'a'), {"new"});
    CHECK(read_save(folder / std::string(255, 'a')) == "new");
  }
  SECTION("a folder that cannot be opened to be synced") {
    // One descriptor is left, which the new file takes.
    const int last = dup(STDERR_FILENO);
    close(last);
    rlimit usual{};
    REQUIRE(getrlimit(RLIMIT_NOFILE, &usual) == 0);
    const rlimit tight{static_cast<rlim_t>(last) + 1, usual.rlim_max};
    REQUIRE(setrlimit(RLIMIT_NOFILE, &tight) == 0);
    CHECK_NOTHROW(write_save(folder / "slot", {"new"}));
    REQUIRE(setrlimit(RLIMIT_NOFILE, &usual) == 0);
    CHECK(read_save(folder / "slot") == "new");
  }
  fs::remove_all(folder);
}

}  // namespace saves
