#include "store/sqlite/backup.hpp"

#include <array>
#include <fstream>

#include <fmt/core.h>
#include <sys/stat.h>

#include <troupe/error.hpp>

#include "finally.hpp"
#include "log.hpp"
#include "store/sqlite/file.hpp"
#include "store/sqlite/schema.hpp"

namespace troupe::server {
namespace {

namespace fs = std::filesystem;

fs::path with_suffix(fs::path path, std::string_view suffix) { return path += suffix; }

void sync_folder_of(const fs::path& file) { File(file.parent_path(), O_RDONLY).sync(); }

Database open_original(const fs::path& path) {
  Database database(path, SQLITE_OPEN_READONLY);
  check_schema(database, path);
  return database;
}

/// A copy of a database, beside the place that it is for. It takes that place only when it is whole.
class StagedCopy {
public:
  explicit StagedCopy(fs::path place)
      : place_(std::move(place)), path_(with_suffix(place_, ".partial")), file_(path_, O_WRONLY | O_CREAT) {
    // The lock stays with the file, so it also keeps a server off until the new name is synced.
    if (!file_.try_lock())
      throw Error(ErrorCode::Io, fmt::format("another command is writing {}; let it finish", place_.string()));
    resize_file(path_, 0);
  }
  StagedCopy(const StagedCopy&) = delete;
  StagedCopy& operator=(const StagedCopy&) = delete;
  ~StagedCopy() {
    std::error_code ignored;
    if (!placed_) remove(path_, ignored);
  }

  /// The original may have been served since `taken`.
  void fill(Database& original, WallTime taken) {
    original.run("VACUUM INTO ?", path_.string());
    Database copy(path_, SQLITE_OPEN_READWRITE);
    mark_as_copy(copy, taken);
    file_.sync();
  }

  /// Root may be restoring what the server's user must open.
  void take_owner_of(const fs::path& other) const {
    struct stat status{};
    if (::stat(other.c_str(), &status) == 0) std::ignore = ::chown(path_.c_str(), status.st_uid, status.st_gid);
  }

  void put_in_place() {
    rename(path_, place_);
    placed_ = true;
    sync_folder_of(place_);
  }

private:
  fs::path place_;
  fs::path path_;
  File file_;
  bool placed_ = false;
};

void check_sound(Database& database, const fs::path& path) {
  const std::string verdict =
      database.query("PRAGMA integrity_check(1)").first([](Rows& row) { return row.text(0); }).value();
  if (verdict != "ok")
    throw Error(ErrorCode::Io, fmt::format("{} is damaged ({}); restore another backup", path.string(), verdict));
}

/// A name beside the database that neither a file nor a log has yet.
fs::path name_for_replaced(const fs::path& database) {
  for (int number = 1;; ++number) {
    fs::path name = with_suffix(database, fmt::format(".replaced-{}", number));
    if (!exists(name) && !exists(with_suffix(name, "-wal"))) return name;
  }
}

/// Moves the files that SQLite would apply to `database`, so that they go with `kept`.
void move_logs(const fs::path& database, const fs::path& kept) {
  for (const char* suffix : {"-wal", "-journal"}) {
    if (exists(with_suffix(database, suffix))) rename(with_suffix(database, suffix), with_suffix(kept, suffix));
  }
  remove(with_suffix(database, "-shm"));
  sync_folder_of(database);
}

/// So that the database is whole without its log, if the machine stops before the copy is in its place.
void fold_in_log(const fs::path& database) try {
  Database(database, SQLITE_OPEN_READWRITE).script("PRAGMA wal_checkpoint(TRUNCATE)");
} catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is damaged, so it is kept as it is.
}

/// A server's database is always in WAL mode, and a backup never is.
bool is_backup(const fs::path& database) {
  constexpr std::size_t write_version = 18;
  std::array<char, write_version + 1> header{};
  std::ifstream(database, std::ios::binary).read(header.data(), header.size());
  return header[write_version] == 1;
}

Error io_error(const fs::filesystem_error& error) {
  return {ErrorCode::Io, fmt::format("{}: {}", error.path1().string(), error.code().message())};
}

}  // namespace

void back_up(const fs::path& database, const fs::path& copy) try {
  Database original = open_original(database);
  if (exists(copy)) throw Error(ErrorCode::Io, fmt::format("{} exists already; name a new file", copy.string()));
  StagedCopy staged(absolute(copy));
  staged.fill(original, wall_now());
  staged.put_in_place();
} catch (const fs::filesystem_error& error) {
  throw io_error(error);
}

std::optional<fs::path> restore(const fs::path& database, const fs::path& copy) try {
  const fs::path place = weakly_canonical(absolute(database));
  Database original = open_original(copy);
  if (exists(place) && equivalent(place, copy))
    throw Error(ErrorCode::Io, fmt::format("{} is the database itself; name a backup of it", copy.string()));
  check_sound(original, copy);

  const bool replaces = exists(place);
  const File claim(place, O_RDWR | O_CREAT);
  if (!claim.try_lock())
    throw Error(ErrorCode::Io, fmt::format("{} is in use by a server; stop that first", database.string()));
  // A server would take an empty file for a new database.
  const Finally unclaimed([&] {
    std::error_code ignored;
    if (!replaces && is_empty(place, ignored)) remove(place, ignored);
  });
  StagedCopy staged(place);
  const auto written = std::chrono::file_clock::to_sys(last_write_time(copy));
  staged.fill(original, std::chrono::floor<std::chrono::milliseconds>(written.time_since_epoch()).count());
  staged.take_owner_of(place);

  const fs::path kept = name_for_replaced(place);
  if (replaces) {
    if (!is_backup(place)) fold_in_log(place);
    // Unlike a move, this leaves no moment in which a server could start on a missing file.
    create_hard_link(place, kept);
  }
  move_logs(place, kept);
  staged.put_in_place();
  return replaces ? std::optional(kept) : std::nullopt;
} catch (const fs::filesystem_error& error) {
  throw io_error(error);
}

void set_aside_foreign_log(const fs::path& database) try {
  const fs::path place = canonical(database);
  if (!exists(with_suffix(place, "-wal")) || !is_backup(place)) return;
  const fs::path kept = name_for_replaced(place);
  move_logs(place, kept);
  log(Level::Warning, "foreign_log_set_aside", {{"file", with_suffix(kept, "-wal").string()}});
} catch (const fs::filesystem_error& error) {
  throw io_error(error);
}

}  // namespace troupe::server
