#include <fmt/core.h>

#include <troupe/error.hpp>

#include "store/sqlite/backup.hpp"
#include "store/sqlite/file.hpp"
#include "store/sqlite/reader.hpp"
#include "store/sqlite/schema.hpp"
#include "store/sqlite/upkeep.hpp"
#include "store/sqlite/writer.hpp"

namespace troupe::server {
namespace {

/// Keeps other servers off a database.
File claim(const std::filesystem::path& path) {
  File file(path, O_RDWR | O_CREAT);
  if (!file.try_lock()) {
    throw Error(ErrorCode::Io,
                fmt::format("{} is in use by another server; stop that one, or give another --db", path.string()));
  }
  set_aside_foreign_log(path);
  return file;
}

/// The file, ready to be served. It is a base, so that it is there before the reader opens it and until that has
/// closed.
struct ClaimedDatabase {
  explicit ClaimedDatabase(const std::filesystem::path& path)
      : path(path), file(claim(path)), writer(path, SQLITE_OPEN_READWRITE) {
    if (writer.number("SELECT count(*) FROM sqlite_schema") > 0) check_schema(writer, path);
    update_schema(writer);
    writer.script(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -16384; PRAGMA temp_store = MEMORY;"
        "PRAGMA wal_autocheckpoint = 4000; PRAGMA journal_size_limit = 67108864; PRAGMA secure_delete = ON");
    skip_numbers_of_original(writer);
    writer.transaction([&] {
      SqliteWriter changes(writer);
      changes.collect_all_handles();
      changes.finish();
    });
    // A killed server may have written a commit and not synced it. SQLite recovers that one, so clients will see it.
    File(canonical(path) += "-wal", O_RDONLY).sync();
  }

  std::filesystem::path path;
  File file;  // Before the connections, because closing it would drop the locks of one that was still open.
  Database writer;
};

class SqliteStore final : public Store, private ClaimedDatabase, private SqliteReader {
public:
  SqliteStore(const std::filesystem::path& database, const Retention& retention)
      : ClaimedDatabase(database),
        SqliteReader(database, Sees::EachCommit),
        retention_(retention),
        last_flow_(writer.number("SELECT last_flow FROM totals")),
        last_world_(writer.number("SELECT last_world FROM totals")) {}

  [[nodiscard]] std::string name() const override { return path.string(); }
  LeaseStore* leases() override { return nullptr; }

  Task<Committed> commit(std::vector<const Changes*> batch) override {
    return run_on(writing_thread_.get_executor(), [this, batch = std::move(batch)] {
      Committed committed;
      transact([&] {
        const WallTime start = wall_now();
        SqliteWriter changes(writer);
        for (const Changes* each : batch) changes.write(*each);
        committed = keep_up(writer, retention_, start, changes.finish());
        committed.totals = read_totals(writer);
      });
      return committed;
    });
  }

  Task<> probe() override {
    return run_on(writing_thread_.get_executor(), [this] { transact([&] { writer.run(meaningless_write); }); });
  }

  Task<FlowNumber> new_flow_number() override { co_return ++last_flow_; }
  Task<WorldNumber> new_world_number() override { co_return ++last_world_; }

  std::unique_ptr<StoreReader> snapshot() override { return std::make_unique<SqliteReader>(path, Sees::OneMoment); }

private:
  static constexpr const char* meaningless_write = "UPDATE totals SET probes = probes + 1";

  void transact(const auto& write) {
    try {
      writer.transaction(write);
    } catch (const SyncFailure&) {
      // The commit stands whole at the end of the log, where the next start would recover it. Any later commit is
      // written over it, whether or not that one's own sync works.
      writer.try_script(meaningless_write);
      throw;
    }
  }

  Retention retention_;
  FlowNumber last_flow_;
  WorldNumber last_world_;
  asio::thread_pool writing_thread_{1};
};

}  // namespace

std::unique_ptr<Store> Store::open_sqlite(const std::filesystem::path& path, const Retention& retention) {
  return std::make_unique<SqliteStore>(path, retention);
}

}  // namespace troupe::server
