#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>

#include "http/origins.hpp"

namespace troupe::server {

using Socket = asio::basic_stream_socket<asio::ip::tcp, Executor>;

/// Has an operation set `error` rather than throw it.
inline auto noting(boost::system::error_code& error) { return asio::redirect_error(use_task, error); }

/// What all of a listener's connections share.
struct Site {
  const Options& options;
  Origins origins;
  std::size_t free_slots;  ///< How many more connections may be admitted.
  HttpServer::Handler handler;
  HttpServer::BodyLimit body_limit;
  bool keeps_connections = true;
  std::chrono::seconds drain_grace{};
};

/// One client's requests, in turn. Until it is admitted to one of the site's slots, it is served only `/healthz`.
class Connection final : public Stream, public std::enable_shared_from_this<Connection> {
public:
  using Clock = std::chrono::steady_clock;

  Connection(Socket socket, Site& site);

  /// Takes a free slot unless it has one, and gives whether it has one now. `serve` gives it back.
  bool admit();
  Task<> serve();

  /// Beast's own timeouts close the socket, which would leave a slow client with no word of why.
  void check_deadline(Clock::time_point now);
  /// Closes it once any request in hand is answered.
  void drain();
  void close();

  Task<> write(std::string text) override;
  [[nodiscard]] bool is_open() const override { return socket_.is_open(); }
  Signal& signal() override { return signal_; }

private:
  using Parser = http::request_parser<http::string_body>;

  enum class Phase : std::uint8_t { Idle, Reading, Answering, Streaming };

  Task<bool> next_request(std::chrono::seconds wait);
  Task<> exchange();
  Task<HttpResponse> read_and_handle(Parser& parser);
  Task<std::string> read_body(Parser& parser, std::size_t limit);
  boost::system::error_code parse_received(Parser& parser);
  void check_read(boost::system::error_code error) const;
  Task<> run_stream(std::function<Task<>(Stream&)> writer);
  Task<> linger();

  void allow(std::chrono::seconds wait) { deadline_ = Clock::now() + wait; }
  void finish_write(boost::system::error_code error);

  Socket socket_;
  Site& site_;
  std::chrono::seconds patience_;
  boost::beast::flat_buffer buffer_;
  Signal signal_;
  Clock::time_point deadline_ = Clock::time_point::max();
  Phase phase_ = Phase::Idle;
  bool admitted_ = false;
  bool keep_alive_ = false;  // Whether another request may follow this one.
  bool has_asked_ = false;
  bool draining_ = false;
};

}  // namespace troupe::server
