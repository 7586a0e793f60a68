#include <algorithm>
#include <deque>

#include <fmt/core.h>

#include <troupe/error.hpp>

#include "store/postgres/reader.hpp"
#include "store/postgres/schema.hpp"
#include "store/postgres/writer.hpp"
#include "sync.hpp"

namespace troupe::server {
namespace {

/// Well under the time after which the other nodes take this one for dead.
constexpr std::chrono::seconds renewal_patience{4};
constexpr std::chrono::seconds schema_patience{60};
constexpr std::int64_t most_numbers_reserved = 256;

/// The session is a base, so that it is there before the reader's threads start and until they have ended.
class PostgresStore final : public Store, private PostgresSession, private PostgresReader, private LeaseStore {
public:
  PostgresStore(std::string text, const Retention& retention)
      : PostgresSession(std::move(text)), PostgresReader(*this, Sees::EachCommit), retention_(retention) {
    PostgresConnection connection(url, {schema_patience});
    update_schema(connection, url);
  }

  [[nodiscard]] std::string name() const override { return url.name; }
  LeaseStore* leases() override { return this; }

  Task<Committed> commit(std::vector<const Changes*> batch) override {
    return run_on(writing_thread_.get_executor(), [this, as = node.load(), batch = std::move(batch)] {
      if (joined() != as || !writer_) throw Error(ErrorCode::Io, url.name + ": the connection has been lost");
      return writer_->commit(batch);
    });
  }

  Task<> probe() override {
    const Changes nothing;
    std::vector<const Changes*> batch(1, &nothing);
    co_await commit(std::move(batch));
  }

  Task<FlowNumber> new_flow_number() override {
    const Mutex::Lock lock = co_await reserving_.lock();
    if (reserved_flows_.empty()) {
      // The blocks grow with use, so that a quiet service's ids have few gaps.
      const std::int64_t count = std::clamp<std::int64_t>(flows_numbered_, 1, most_numbers_reserved);
      const std::uint64_t leases_before = leases_taken_;
      const std::vector<FlowNumber> block = co_await next_numbers("flow_ids", count);
      if (leases_before != leases_taken_) co_return block.front();
      reserved_flows_.assign(block.begin(), block.end());
    }
    ++flows_numbered_;
    const FlowNumber number = reserved_flows_.front();
    reserved_flows_.pop_front();
    co_return number;
  }

  Task<WorldNumber> new_world_number() override {
    const std::vector<WorldNumber> block = co_await next_numbers("world_ids", 1);
    co_return block.front();
  }

  std::unique_ptr<StoreReader> snapshot() override {
    return std::make_unique<PostgresReader>(static_cast<PostgresSession&>(*this), Sees::OneMoment);
  }

private:
  Task<std::vector<std::int64_t>> next_numbers(std::string_view sequence, std::int64_t count) {
    return read<std::vector<std::int64_t>>([=](Sql& sql) {
      return sql.select("SELECT nextval($1::text) FROM generate_series(1, $2)", {sequence, count})->numbers();
    });
  }

  /// It waits its turn behind any commit that is being looked up.
  Task<NodeNumber> join(Joining self) override {
    node = 0;
    return run_on(writing_thread_.get_executor(), [this, self = std::move(self)] {
      writer_.reset();
      renewer_.reset();
      renewer_.emplace(url, PostgresConnection::Patience{renewal_patience});
      const NodeNumber joining = renewer_
                                     ->select("SELECT join_nodes($1, $2, $3, $4, $5, $6)",
                                              {self.address, self.admin_digest, self.flags, retention_.history,
                                               retention_.transcript_turns, last_node_})
                                     ->first_number();
      if (joining == 0) {
        throw Error(ErrorCode::InvalidArgument,
                    fmt::format("the servers on {} have another admin token; give them all the same TROUPE_ADMIN_TOKEN",
                                url.name));
      }
      node = last_node_ = joining;
      try {
        writer_.emplace(static_cast<PostgresSession&>(*this), joining, retention_);
        writer_->commit({});
      } catch (const Error&) {
        node = 0;
        throw;
      }
      return joining;
    });
  }

  Task<std::vector<Node>> renew(std::int64_t load, bool leaving) override {
    return run_on(renewing_thread_.get_executor(), [=, this] {
      try {
        renewer_->queue("SELECT renew_node($1, $2, $3 <> 0)",
                        std::array<SqlArgument, 3>{joined(), load, std::int64_t{leaving}});
        return renewer_->select("SELECT id, address, load, leaving, flags FROM nodes WHERE id <> $1", {last_node_})
            ->all([](Rows& row) { return Node{row.number(0), row.text(1), row.number(2), row.flag(3), row.text(4)}; });
      } catch (const Error&) {
        node = 0;
        throw;
      }
    });
  }

  Task<> leave() override {
    Job leaving = [as = joined()](Sql& sql) {
      sql.select("WITH freed AS (DELETE FROM leases WHERE node = $1) DELETE FROM nodes WHERE id = $1", {as});
    };
    co_await run(std::move(leaving));
    node = 0;
  }

  Task<Owner> owner(std::string name) override {
    return read<Owner>([name = std::move(name)](Sql& sql) {
      return *sql.select(
                     "SELECT (SELECT node FROM leases JOIN nodes ON id = node WHERE name = $1), "
                     "EXISTS (SELECT FROM worlds WHERE name = $1)",
                     {name})
                  ->first([](Rows& row) { return Owner{row.number(0), row.flag(1)}; });
    });
  }

  Task<Epoch> take(std::string name, NodeNumber from) override {
    // A node that has frozen may have its leases locked, and waiting for those must not take up every reading thread.
    Mutex::Lock one_at_a_time;
    if (from != 0) one_at_a_time = co_await taking_from_others_.lock();
    std::function<Epoch(Sql&)> taking = [&, as = joined()](Sql& sql) {
      return sql.select("SELECT take_lease($1, $2, $3)", {name, as, from})->first_number();
    };
    const Epoch epoch = co_await read(std::move(taking));
    // A world's flows are in the order of their numbers, and its last owner's may be above those reserved here.
    ++leases_taken_;
    reserved_flows_.clear();
    flows_numbered_ = 0;
    co_return epoch;
  }

  Task<std::vector<Epoch>> current(std::vector<Epoch> epochs) override {
    return read<std::vector<Epoch>>([epochs = array_text(epochs)](Sql& sql) {
      return sql.select("SELECT current_epochs($1::text::bigint[])", {epochs})->numbers();
    });
  }

  Task<> release(std::vector<Epoch> epochs) override {
    return run([epochs = array_text(epochs)](Sql& sql) {
      sql.select("DELETE FROM leases WHERE epoch = ANY ($1::text::bigint[])", {epochs});
    });
  }

  Task<> release_locks_except(std::vector<Epoch> epochs) override {
    return run([as = joined(), epochs = array_text(epochs)](Sql& sql) {
      sql.select(
          "DELETE FROM leases WHERE node = $1 AND name ^@ '.' AND taken < now() - interval '3 s' "
          "AND epoch <> ALL ($2::text::bigint[])",
          {as, epochs});
    });
  }

  Task<std::int64_t> stories_revision() override {
    return read<std::int64_t>(
        [](Sql& sql) { return sql.select("SELECT sum(revision)::bigint FROM stories")->first_number(); });
  }

  const Retention retention_;

  Mutex taking_from_others_;
  Mutex reserving_;
  std::deque<FlowNumber> reserved_flows_;
  std::int64_t flows_numbered_ = 0;
  std::uint64_t leases_taken_ = 0;

  // Joining and renewing never overlap, so they can share these two.
  NodeNumber last_node_ = 0;
  std::optional<PostgresConnection> renewer_;  // The node lives as long as this does.
  std::optional<PostgresWriter> writer_;
  asio::thread_pool renewing_thread_{1};
  asio::thread_pool writing_thread_{1};
};

}  // namespace

std::unique_ptr<Store> Store::open_postgres(std::string url, const Retention& retention) {
  return std::make_unique<PostgresStore>(std::move(url), retention);
}

}  // namespace troupe::server
