#include <algorithm>
#include <deque>
#include <unordered_set>

#include <fmt/core.h>
#include <sys/resource.h>

#include <troupe/error.hpp>

#include "finally.hpp"
#include "http/connection.hpp"

namespace troupe::server {
namespace {

using Acceptor = asio::basic_socket_acceptor<asio::ip::tcp, Executor>;

constexpr std::chrono::milliseconds deadline_period{100};
/// Connections past the limit, which are kept only to be told so, or to ask after the server's health.
constexpr std::size_t most_unadmitted = 64;
/// For those, and for the database.
constexpr std::size_t spare_descriptors = most_unadmitted + 64;

/// Raises the process's limit on descriptors, with room to forward every request, and gives how many connections fit.
std::size_t connections_allowed(std::size_t wanted) {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::max(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, 2 * wanted + spare_descriptors));
  setrlimit(RLIMIT_NOFILE, &limit);
  return std::min<std::size_t>(wanted, std::max<rlim_t>(limit.rlim_cur, spare_descriptors + 1) - spare_descriptors);
}

Acceptor bind_address(Loop& loop, const Options& options) try {
  const std::string host = options.host == "localhost" ? "127.0.0.1" : options.host;
  return {loop.executor(), {asio::ip::make_address(host), options.port}};
} catch (const boost::system::system_error& error) {
  throw Error(ErrorCode::Io, fmt::format("cannot listen on {} port {}: {}; give another --host address or --port",
                                         options.host, options.port, error.code().message()));
}

class Listener final : public HttpServer {
public:
  Listener(Loop& loop, const Options& options)
      : loop_(loop),
        acceptor_(bind_address(loop, options)),
        site_{options, Origins(options.origins), connections_allowed(options.max_connections)} {}

  [[nodiscard]] std::string url() const override {
    const auto local = acceptor_.local_endpoint();
    const std::string address = local.address().to_string();
    return fmt::format("http://{}:{}", local.address().is_v6() ? "[" + address + "]" : address, local.port());
  }
  [[nodiscard]] std::string advertised_url() const override {
    const auto local = acceptor_.local_endpoint();
    if (!site_.options.advertise.empty()) return HttpClient::checked_url(site_.options.advertise, local.port());
    if (!local.address().is_unspecified()) return url();
    throw Error(ErrorCode::InvalidArgument,
                fmt::format("the other servers cannot reach this one at {}; give its own address as --advertise",
                            site_.options.host));
  }
  [[nodiscard]] std::size_t connections() const override { return connections_.size(); }

  Task<> serve(Handler handler, BodyLimit body_limit) override {
    site_.body_limit = std::move(body_limit);
    site_.handler = std::move(handler);
    loop_.spawn(accept());
    while (!draining() || !connections_.empty()) {
      co_await loop_.pause(deadline_period);
      const auto now = Connection::Clock::now();
      for (Connection* connection : connections_) connection->check_deadline(now);
    }
  }

  void keep_no_connections() override { site_.keeps_connections = false; }

  void drain(std::chrono::seconds grace) override {
    site_.drain_grace = grace;
    // Closing would reset those that the kernel has accepted.
    boost::system::error_code none_left;
    std::ignore = acceptor_.non_blocking(true, none_left);
    while (!none_left) {
      Socket socket = acceptor_.accept(none_left);
      if (!none_left) loop_.spawn(converse(std::make_shared<Connection>(std::move(socket), site_)));
    }
    acceptor_.close();
    for (Connection* connection : connections_) connection->drain();
  }
  [[nodiscard]] bool draining() const override { return !acceptor_.is_open(); }

private:
  Task<> accept() {
    while (!draining()) {
      boost::system::error_code error;
      Socket socket = co_await acceptor_.async_accept(noting(error));
      if (!error) {
        const auto connection = std::make_shared<Connection>(std::move(socket), site_);
        loop_.spawn(converse(connection));
        if (draining()) connection->drain();
      } else if (!draining()) {
        co_await loop_.pause(deadline_period);
      }
    }
  }

  Task<> converse(std::shared_ptr<Connection> connection) {
    connections_.insert(connection.get());
    const bool admitted = connection->admit();
    if (!admitted) keep_unadmitted(*connection);
    const Finally unlisted([&] {
      connections_.erase(connection.get());
      if (!admitted) std::erase(unadmitted_, connection.get());
    });
    co_await connection->serve();
  }

  /// The oldest makes room, so that silent clients cannot keep a health check out.
  void keep_unadmitted(Connection& connection) {
    unadmitted_.push_back(&connection);
    if (unadmitted_.size() <= most_unadmitted) return;
    if (!unadmitted_.front()->admit()) unadmitted_.front()->close();
    unadmitted_.pop_front();
  }

  Loop& loop_;
  Acceptor acceptor_;
  Site site_;
  std::unordered_set<Connection*> connections_;
  std::deque<Connection*> unadmitted_;  // Those that came when there was no slot, oldest first.
};

}  // namespace

std::unique_ptr<HttpServer> HttpServer::listen(Loop& loop, const Options& options) {
  return std::make_unique<Listener>(loop, options);
}

}  // namespace troupe::server
