#include "http.hpp"

#include <algorithm>
#include <csignal>
#include <unordered_set>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/core.h>
#include <sys/resource.h>

#include "finally.hpp"
#include "log.hpp"

namespace troupe::server {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using boost::system::error_code;
using SteadyClock = std::chrono::steady_clock;
using Acceptor = asio::basic_socket_acceptor<asio::ip::tcp, asio::io_context::executor_type>;
using Socket = asio::basic_stream_socket<asio::ip::tcp, asio::io_context::executor_type>;

constexpr std::uint32_t most_header_bytes = 16 << 10;
constexpr std::size_t read_bytes = 2048;
constexpr std::chrono::seconds keep_alive_time{75};
constexpr std::chrono::seconds linger_time{1};
constexpr std::chrono::milliseconds patrol_period{100};
/// Descriptors for the database, and for connections that are being turned away.
constexpr std::size_t spare_descriptors = 128;

/// Awaits the Asio operation that `start` begins with the handler that it is given.
template <class Start>
class Io : public std::suspend_always {
public:
  struct Done {
    void operator()(error_code error, std::size_t bytes = 0) const {
      *outcome = {error, bytes};
      waiter.resume();
    }
    std::pair<error_code, std::size_t>* outcome;
    std::coroutine_handle<> waiter;
  };

  explicit Io(Start start) : start_(start) {}
  void await_suspend(std::coroutine_handle<> waiter) { start_(Done{&outcome_, waiter}); }
  std::pair<error_code, std::size_t> await_resume() { return outcome_; }

private:
  Start start_;
  std::pair<error_code, std::size_t> outcome_;
};

std::string head_of(const HttpResponse& response, bool keep_alive) {
  const auto reason = http::obsolete_reason(http::int_to_status(response.status));
  const bool sized = !response.stream && response.status != 204;
  return fmt::format(
      "HTTP/1.1 {} {}\r\nContent-Type: {}\r\n{}Connection: {}\r\nCache-Control: no-store\r\n"
      "X-Content-Type-Options: nosniff\r\n{}\r\n",
      response.status, std::string_view(reason), response.content_type,
      sized ? fmt::format("Content-Length: {}\r\n", response.body.size()) : "", keep_alive ? "keep-alive" : "close",
      response.headers);
}

class Connection final : public Stream, public std::enable_shared_from_this<Connection> {
public:
  Connection(Socket socket, Loop& loop, const Options& options)
      : socket_(std::move(socket)), options_(options), patience_(options.client_seconds), signal_(loop) {}

  Task<> serve(const HttpServer::Handler& handler) {
    error_code ignored;
    std::ignore = socket_.set_option(asio::ip::tcp::no_delay(true), ignored);
    for (std::chrono::seconds wait = patience_; !closing_; wait = keep_alive_time) {
      if (buffer_.size() == 0) {
        idle_ = true;
        set_deadline(wait);
        const bool more = co_await read_some();
        idle_ = false;
        if (!more) co_return;
      }
      co_await exchange(handler);
    }
  }

  /// Answers and hangs up. What the client still sends is read first, or a reset could overtake the answer.
  Task<> turn_away(Refusal refusal) {
    closing_ = true;
    const HttpResponse response = response_for(refusal);
    co_await write(head_of(response, false) + response.body);
    error_code ignored;
    std::ignore = socket_.shutdown(Socket::shutdown_send, ignored);
    set_deadline(linger_time);
    for (bool more = true; more; buffer_.clear()) more = co_await read_some();
  }

  void patrol(SteadyClock::time_point now) {
    if (now < deadline_) return;
    error_code ignored;
    if (!std::exchange(reading_request_, false)) return close();
    std::ignore = socket_.cancel(ignored);  // So that it can still be told why.
  }

  void drain() {
    closing_ = true;
    if (idle_) close();
  }

  void close() {
    error_code ignored;
    std::ignore = socket_.close(ignored);
    signal_.notify();
  }

  Task<> write(std::string text) override {
    set_deadline(patience_);
    const auto sent = co_await Io([&](auto done) { asio::async_write(socket_, asio::buffer(text), done); });
    deadline_ = SteadyClock::time_point::max();
    if (!sent.first) co_return;
    closing_ = true;
    close();
  }
  [[nodiscard]] bool is_open() const override { return socket_.is_open(); }
  Signal& signal() override { return signal_; }

private:
  using Parser = http::request_parser<http::string_body>;

  void set_deadline(std::chrono::seconds wait) { deadline_ = SteadyClock::now() + wait; }

  Task<bool> read_some() {
    const auto read = co_await Io([&](auto done) { socket_.async_read_some(buffer_.prepare(read_bytes), done); });
    buffer_.commit(read.second);
    co_return !read.first;
  }

  /// Gives the reason if the request cannot be read.
  Task<std::optional<Refusal>> read_request(Parser& parser) {
    parser.header_limit(most_header_bytes);
    parser.body_limit(options_.max_body);
    const SteadyClock::time_point deadline = SteadyClock::now() + patience_;
    error_code error;
    for (bool invited = false; !error && !parser.is_done();) {
      if (buffer_.size() > 0) {
        buffer_.consume(parser.put(buffer_.data(), error));
        if (error != http::error::need_more) continue;
        error = {};
      }
      if (parser.is_header_done() && !std::exchange(invited, true) &&
          boost::beast::iequals(parser.get()[http::field::expect], "100-continue")) {
        co_await write("HTTP/1.1 100 Continue\r\n\r\n");
      }
      deadline_ = deadline;
      reading_request_ = true;
      const bool more = co_await read_some();
      // Only a chunk's heading or trailer can pile up here, since the parser takes all else as it comes.
      if (buffer_.size() > most_header_bytes + read_bytes) error = http::error::header_limit;
      if (!more) error = http::error::partial_message;
      if (!std::exchange(reading_request_, false))
        co_return Refusal(408, "too_slow", fmt::format("send the whole request within {} s", patience_.count()));
    }
    deadline_ = SteadyClock::time_point::max();
    if (!error) co_return std::nullopt;
    if (error == http::error::body_limit) {
      co_return Refusal(413, "too_large",
                        fmt::format("the body is over {} bytes; send less, or raise --max-body", options_.max_body));
    }
    if (error == http::error::header_limit)
      co_return Refusal(431, "too_large", fmt::format("the headers are over {} bytes", most_header_bytes));
    co_return bad_request("this is not an HTTP/1.1 request: " + error.message());
  }

  Task<> exchange(const HttpServer::Handler& handler) {
    Parser parser;
    const std::optional<Refusal> refusal = co_await read_request(parser);
    if (refusal) co_return co_await turn_away(*refusal);
    auto& message = parser.get();
    const bool head_only = message.method() == http::verb::head;
    const bool keep_alive = message.keep_alive();
    const HttpRequest request{.method = head_only ? "GET" : message.method_string(),
                              .target = message.target(),
                              .authorization = message[http::field::authorization],
                              .origin = message[http::field::origin],
                              .host = message[http::field::host],
                              .last_event_id = message["Last-Event-ID"],
                              .body = std::move(message.body())};
    const HttpResponse response = co_await handler(request);
    const bool streams = response.stream && !head_only && !closing_;
    closing_ |= !keep_alive || response.stream;
    std::string text = head_of(response, !closing_);
    if (!head_only) text += response.body;
    idle_ = streams;
    co_await write(std::move(text));
    if (!streams) co_return;
    // A listener sends nothing more, so anything to read means that it has gone.
    socket_.async_wait(Socket::wait_read, [self = shared_from_this()](error_code) { self->close(); });
    co_await response.stream(*this);
  }

  Socket socket_;
  const Options& options_;
  std::chrono::seconds patience_;
  boost::beast::flat_buffer buffer_;
  Signal signal_;
  SteadyClock::time_point deadline_ = SteadyClock::time_point::max();
  bool idle_ = false;  // It is owed no answer, so a drain may close it at once.
  bool reading_request_ = false;
  bool closing_ = false;
};

/// Raises the process's limit on descriptors, and gives how many connections fit in it.
std::size_t connections_allowed(std::size_t wanted) {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::max(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, wanted + spare_descriptors));
  setrlimit(RLIMIT_NOFILE, &limit);
  return std::min<std::size_t>(wanted, std::max<rlim_t>(limit.rlim_cur, spare_descriptors + 1) - spare_descriptors);
}

class BeastServer final : public HttpServer {
public:
  explicit BeastServer(const Options& options)
      : options_(options), most_connections_(connections_allowed(options.max_connections)) {
    try {
      const std::string host = options.host == "localhost" ? "127.0.0.1" : options.host;
      acceptor_ = Acceptor(context_, {asio::ip::make_address(host), options.port});
    } catch (const boost::system::system_error& error) {
      throw Error(ErrorCode::Io, fmt::format("cannot listen on {} port {}: {}; give another --host address or --port",
                                             options.host, options.port, error.code().message()));
    }
  }

  void post(std::function<void()> job) override { asio::post(context_, std::move(job)); }

  void after(std::chrono::milliseconds delay, std::function<void()> job) override {
    const auto timer = std::make_shared<asio::steady_timer>(context_, delay);
    timer->async_wait([timer, job = std::move(job)](error_code) { job(); });
  }

  void spawn(Task<> task) override { detach(std::move(task)); }

  [[nodiscard]] std::string url() const override {
    const auto local = acceptor_.local_endpoint();
    const std::string address = local.address().to_string();
    return fmt::format("http://{}:{}", local.address().is_v6() ? "[" + address + "]" : address, local.port());
  }
  [[nodiscard]] std::size_t connections() const override { return connections_.size(); }
  [[nodiscard]] bool draining() const override { return !acceptor_.is_open(); }

  void run(Handler handler) override {
    handler_ = std::move(handler);
    signals_.async_wait([this](error_code, int) {
      log(Level::Info, "draining");
      acceptor_.close();
      for (Connection* connection : connections_) connection->drain();
    });
    spawn(accept());
    spawn(patrol());
    const auto work = asio::make_work_guard(context_);
    context_.run();
  }

private:
  Detached detach(Task<> task) {
    ++tasks_;
    try {
      co_await task;
    } catch (const std::exception& error) {
      log(Level::Error, "task_failed", {{"message", error.what()}});
    }
    if (--tasks_ == 0 && draining()) context_.stop();
  }

  Task<> accept() {
    while (!draining()) {
      Socket socket(context_);
      const auto accepted = co_await Io([&](auto done) { acceptor_.async_accept(socket, done); });
      if (accepted.first) {
        co_await pause(patrol_period);
      } else if (!draining() && connections_.size() < most_connections_ + spare_descriptors / 2) {
        spawn(converse(std::make_shared<Connection>(std::move(socket), *this, options_)));
      }
    }
  }

  Task<> converse(std::shared_ptr<Connection> connection) {
    connections_.insert(connection.get());
    const Finally unlisted([&] {
      connection->close();
      connections_.erase(connection.get());
    });
    if (served_ >= most_connections_) {
      const Refusal full(503, "overloaded", "the server has all the connections that --max-connections allows");
      co_return co_await connection->turn_away(full);
    }
    ++served_;
    const Finally ended([&] { --served_; });
    co_await connection->serve(handler_);
  }

  /// One timer watches every deadline, so that a request sets none of its own.
  Task<> patrol() {
    while (!draining() || !connections_.empty()) {
      co_await pause(patrol_period);
      const SteadyClock::time_point now = SteadyClock::now();
      for (Connection* connection : connections_) connection->patrol(now);
    }
  }

  const Options& options_;
  std::size_t most_connections_;
  asio::io_context context_{1};
  Acceptor acceptor_{context_};
  asio::signal_set signals_{context_, SIGTERM, SIGINT};
  Handler handler_;
  std::unordered_set<Connection*> connections_;
  std::size_t served_ = 0;  // Those that are not being turned away.
  std::size_t tasks_ = 0;
};

}  // namespace

HttpResponse response_for(const Refusal& refusal) {
  const boost::json::object body{{"error", {{"code", refusal.code}, {"message", refusal.what()}}}};
  HttpResponse response{.status = refusal.status, .body = boost::json::serialize(body), .headers = refusal.headers};
  if (refusal.status == 429 || refusal.status == 503) response.headers += "Retry-After: 1\r\n";
  return response;
}

std::unique_ptr<HttpServer> HttpServer::listen(const Options& options) {
  return std::make_unique<BeastServer>(options);
}

}  // namespace troupe::server
