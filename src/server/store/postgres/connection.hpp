#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "store/postgres/libpq.hpp"
#include "store/postgres/url.hpp"
#include "store/sql.hpp"
#include "wall_time.hpp"

namespace troupe::server {

class PostgresRows final : public Rows {
public:
  explicit PostgresRows(PGresult* result) : result_(result, pq().clear) {}

  bool next() override { return ++row_ < pq().ntuples(result_.get()); }
  [[nodiscard]] std::int64_t number(int column) const override;
  [[nodiscard]] std::string_view bytes(int column) const override;
  [[nodiscard]] const PGresult* result() const { return result_.get(); }

private:
  std::unique_ptr<PGresult, void (*)(PGresult*)> result_;
  int row_ = -1;
};

/// Appends the low bytes of a number as the protocol has them, the highest first.
void append_big_endian(std::string& out, std::int64_t number, int bytes);

/// It blocks its thread, but never for longer than its patience. It never connects again by itself, since what its
/// user knows may be untrue of the server that it would then reach.
class PostgresConnection final : public Sql {
public:
  struct Patience {
    std::chrono::seconds silence;         ///< How long the server may say nothing.
    std::function<bool()> gives_up = {};  ///< Asked now and then while it waits.
  };

  PostgresConnection(const PostgresUrl& url, Patience patience);

  /// False once it has failed other than by a statement's error.
  [[nodiscard]] bool is_open() const { return connection_ != nullptr; }
  /// For one that is idle: whether the server has not hung up either.
  [[nodiscard]] bool is_usable() const;

  /// Any number of statements, with no arguments.
  void script(const std::string& sql);
  /// Adds a statement to those that the next `flush` sends together. Each is prepared once.
  void queue(const char* sql, std::span<const SqlArgument> arguments = {});
  /// Gives each one's rows. Unless they begin a transaction, they are one. If it throws, any has been rolled back,
  /// or the connection is closed.
  std::vector<PostgresRows> flush();
  std::unique_ptr<Rows> select(const char* sql, std::initializer_list<SqlArgument> arguments = {}) override;

private:
  void check(int succeeded);
  [[noreturn]] void close_and_throw(const std::string& why);
  [[noreturn]] void roll_back_and_throw(const PGresult* failure);
  PGconn* open_connection();
  PostgresRows next_result();
  void wait(bool to_write);

  std::string name_;
  Patience patience_;
  std::unique_ptr<PGconn, void (*)(PGconn*)> connection_{nullptr, pq().finish};
  std::unordered_map<std::string, std::string> statements_;  // The name of each that has been prepared.
  std::vector<bool> wanted_;                                 // For each queued command, whether it is no preparing.
  Moment planned_ = std::chrono::steady_clock::now();
};

}  // namespace troupe::server
