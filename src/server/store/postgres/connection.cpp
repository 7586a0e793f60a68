#include "store/postgres/connection.hpp"

#include <optional>
#include <poll.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/core.h>

#include <troupe/error.hpp>

namespace troupe::server {
namespace {

constexpr Oid bigint_oid = 20;
constexpr int binary_format = 1;
constexpr int poll_milliseconds = 100;
/// A plan that was made for a table of a few rows may read them all, however many there have come to be.
constexpr std::chrono::seconds plan_life{2};

// Every statement is written for an index. Left to its estimates, the planner would scan a table that was small when
// the statement was prepared, however that then grew.
constexpr const char* session_settings =
    "SET search_path = troupe; SET default_transaction_isolation = 'read committed'; SET jit = off;"
    "SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off; SET enable_bitmapscan = off;"
    "SET enable_hashjoin = off; SET enable_mergejoin = off;"
    "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 4;"
    "SET default_toast_compression = lz4; SET log_parameter_max_length_on_error = 0;"
    "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";

std::string on_one_line(std::string message) {
  boost::replace_all(message, "\n\t", " ");
  boost::trim(message);
  boost::replace_all(message, "\n", "; ");
  return message;
}

bool has_failed(const PostgresRows& rows) { return pq().resultStatus(rows.result()) == PGRES_FATAL_ERROR; }

}  // namespace

std::int64_t PostgresRows::number(int column) const {
  std::uint64_t number = 0;
  for (const char byte : bytes(column)) number = number << 8 | static_cast<unsigned char>(byte);
  return static_cast<std::int64_t>(number);
}

std::string_view PostgresRows::bytes(int column) const {
  return {pq().getvalue(result_.get(), row_, column),
          static_cast<std::size_t>(pq().getlength(result_.get(), row_, column))};
}

void append_big_endian(std::string& out, std::int64_t number, int bytes) {
  while (bytes-- > 0) out += static_cast<char>(number >> (8 * bytes));
}

PostgresConnection::PostgresConnection(const PostgresUrl& url, Patience patience)
    : name_(url.name), patience_(std::move(patience)) {
  // The URL overrides what comes before it. The keepalives find a connection whose packets vanish, while a server that
  // is only slow still acknowledges them.
  const std::initializer_list<std::pair<const char*, const char*>> parameters{{"connect_timeout", "3"},
                                                                              {"keepalives_idle", "2"},
                                                                              {"keepalives_interval", "1"},
                                                                              {"tcp_user_timeout", "5000"},
                                                                              {"target_session_attrs", "read-write"},
                                                                              {"fallback_application_name", "troupe"},
                                                                              {"dbname", url.secret.c_str()},
                                                                              {"client_encoding", "UTF8"},
                                                                              {nullptr, nullptr}};
  std::vector<const char*> keywords;
  std::vector<const char*> values;
  for (const auto& [keyword, value] : parameters) {
    keywords.push_back(keyword);
    values.push_back(value);
  }
  connection_.reset(pq().connectdbParams(keywords.data(), values.data(), /*expand_dbname=*/1));
  check(pq().status(connection_.get()) == CONNECTION_OK);
  pq().setNoticeProcessor(connection_.get(), [](void*, const char*) {}, nullptr);
  check(pq().setnonblocking(connection_.get(), 1) == 0);
  script(session_settings);
}

bool PostgresConnection::is_usable() const {
  pollfd news{.fd = pq().socket(connection_.get()), .events = POLLIN};
  return is_open() && ::poll(&news, 1, 0) == 0;
}

void PostgresConnection::script(const std::string& sql) {
  check(pq().exitPipelineMode(open_connection()));
  check(pq().sendQuery(connection_.get(), sql.c_str()));
  std::optional<PostgresRows> failure;
  for (PostgresRows rows = next_result(); rows.result() != nullptr; rows = next_result()) {
    if (has_failed(rows) && !failure) failure = std::move(rows);
  }
  if (failure) close_and_throw(pq().resultErrorMessage(failure->result()));
  check(pq().enterPipelineMode(connection_.get()));
}

void PostgresConnection::queue(const char* sql, std::span<const SqlArgument> arguments) {
  if (const Moment now = std::chrono::steady_clock::now(); wanted_.empty() && now - planned_ > plan_life) {
    script("DISCARD PLANS");
    planned_ = now;
  }
  PGconn* connection = open_connection();
  std::string numbers;
  numbers.reserve(sizeof(std::int64_t) * arguments.size());
  std::vector<Oid> types;
  std::vector<const char*> values;
  std::vector<int> lengths;
  for (const SqlArgument& argument : arguments) {
    const std::int64_t* number = std::get_if<std::int64_t>(&argument);
    if (number != nullptr) append_big_endian(numbers, *number, sizeof *number);
    const std::string_view bytes = number != nullptr ? std::string_view(numbers).substr(numbers.size() - sizeof *number)
                                                     : std::get<std::string_view>(argument);
    types.push_back(number != nullptr ? bigint_oid : InvalidOid);
    values.push_back(bytes.empty() ? "" : bytes.data());  // NOLINT(bugprone-suspicious-stringview-data-usage)
    lengths.push_back(static_cast<int>(bytes.size()));
  }
  const std::vector<int> formats(arguments.size(), binary_format);
  const int count = static_cast<int>(arguments.size());

  const auto [statement, is_new] = statements_.try_emplace(sql, std::to_string(statements_.size()));
  if (is_new) {
    check(pq().sendPrepare(connection, statement->second.c_str(), sql, count, types.data()));
    wanted_.push_back(false);
  }
  check(pq().sendQueryPrepared(connection, statement->second.c_str(), count, values.data(), lengths.data(),
                               formats.data(), binary_format));
  wanted_.push_back(true);
}

std::vector<PostgresRows> PostgresConnection::flush() {
  check(pq().pipelineSync(open_connection()));
  std::vector<PostgresRows> results;
  std::optional<PostgresRows> failure;
  for (const bool wanted : std::exchange(wanted_, {})) {
    PostgresRows rows = next_result();
    if (has_failed(rows) && !failure) {
      failure = std::move(rows);
    } else if (wanted) {
      results.push_back(std::move(rows));
    }
    next_result();  // The null that ends each command's.
  }
  // The commit of statements that began no transaction comes last, and may fail too.
  const PostgresRows end = next_result();
  check(pq().resultStatus(end.result()) == PGRES_PIPELINE_SYNC);
  if (failure) roll_back_and_throw(failure->result());
  return results;
}

std::unique_ptr<Rows> PostgresConnection::select(const char* sql, std::initializer_list<SqlArgument> arguments) {
  queue(sql, arguments);
  return std::make_unique<PostgresRows>(std::move(flush().back()));
}

void PostgresConnection::check(int succeeded) {
  if (succeeded == 0) close_and_throw(pq().errorMessage(connection_.get()));
}

void PostgresConnection::close_and_throw(const std::string& why) {
  connection_.reset();
  throw Error(ErrorCode::Io, fmt::format("{}: {}", name_, on_one_line(why)));
}

void PostgresConnection::roll_back_and_throw(const PGresult* failure) {
  const char* state = pq().resultErrorField(failure, PG_DIAG_SQLSTATE);
  if (state == nullptr) close_and_throw(pq().resultErrorMessage(failure));
  // Some of the statements may not have been prepared after all.
  statements_.clear();
  script("ROLLBACK; DEALLOCATE ALL");
  if (std::string_view(state) == "22021")
    throw Error(ErrorCode::InvalidArgument, "a name has a NUL character in it; leave that out");
  // The message's details may quote players' data.
  throw Error(ErrorCode::Io, fmt::format("{}: {}", name_, pq().resultErrorField(failure, PG_DIAG_MESSAGE_PRIMARY)));
}

PGconn* PostgresConnection::open_connection() {
  if (!connection_) close_and_throw("the connection has been lost");
  return connection_.get();
}

PostgresRows PostgresConnection::next_result() {
  while (true) {
    const int unsent = pq().flush(connection_.get());
    check(unsent >= 0);
    if (pq().isBusy(connection_.get()) == 0) return PostgresRows(pq().getResult(connection_.get()));
    wait(unsent > 0);
    check(pq().consumeInput(connection_.get()));
  }
}

void PostgresConnection::wait(bool to_write) {
  pollfd ready{.fd = pq().socket(connection_.get()),
               .events = static_cast<short>(to_write ? POLLIN | POLLOUT : POLLIN)};
  // By polls and not by the clock, so that the time for which this process is stopped does not count.
  for (auto left = std::chrono::milliseconds(patience_.silence).count(); left > 0; left -= poll_milliseconds) {
    if (::poll(&ready, 1, poll_milliseconds) > 0) return;
    if (patience_.gives_up && patience_.gives_up()) close_and_throw("the server has lost its hold on the database");
  }
  close_and_throw(fmt::format("it has said nothing for {} s", patience_.silence.count()));
}

}  // namespace troupe::server
