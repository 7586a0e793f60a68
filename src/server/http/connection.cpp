#include "http/connection.hpp"

#include <limits>

#include <boost/asio/write.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/write.hpp>
#include <fmt/core.h>

#include "finally.hpp"

namespace troupe::server {
namespace {

using boost::system::error_code;

constexpr std::uint32_t most_header_bytes = 16 << 10;
/// A chunk's heading and a trailer must fit in the buffer too, so this bounds them.
constexpr std::size_t most_buffered_bytes = std::size_t{2} * most_header_bytes;
constexpr std::size_t first_read_bytes = 2048;
/// A longer body has `--client-seconds` for each this many bytes.
constexpr std::uint64_t bytes_per_patience = 1 << 20;
constexpr std::chrono::seconds keep_alive_time{75};
constexpr std::chrono::seconds linger_time{1};

bool expects_continue(const RequestHead& head) {
  return head.version() >= 11 && boost::beast::iequals(head[http::field::expect], "100-continue");
}

Refusal body_too_large(std::size_t limit, const Options& options) {
  return {413, "too_large",
          fmt::format("the body is over {} bytes; send less, or raise {}", limit,
                      limit == options.max_body ? "--max-body" : "--max-upload")};
}

bool is_health_check(const HttpRequest& request) {
  return request.method == "GET" && request.path.size() == 1 && request.path[0] == "healthz";
}

}  // namespace

Connection::Connection(Socket socket, Site& site)
    : socket_(std::move(socket)), site_(site), patience_(site.options.client_seconds), buffer_(most_buffered_bytes) {
  error_code ignored;
  std::ignore = socket_.set_option(asio::ip::tcp::no_delay(true), ignored);
}

bool Connection::admit() {
  if (!admitted_ && site_.free_slots > 0) {
    --site_.free_slots;
    admitted_ = true;
  }
  return admitted_;
}

Task<> Connection::serve() {
  const Finally ended([&] {
    close();
    if (admitted_) ++site_.free_slots;
  });
  for (std::chrono::seconds wait = patience_; !draining_; wait = keep_alive_time) {
    const bool begun = co_await next_request(wait);
    if (!begun) break;
    has_asked_ = true;
    co_await exchange();
    if (!keep_alive_) break;
  }
}

/// Waits for a request's first byte, and gives whether it came. Some clients end the body before with an empty line.
Task<bool> Connection::next_request(std::chrono::seconds wait) {
  phase_ = Phase::Idle;
  allow(wait);
  for (error_code error; !error;) {
    const std::string_view unread(static_cast<const char*>(buffer_.data().data()), buffer_.size());
    buffer_.consume(unread.find_first_not_of("\r\n"));
    if (buffer_.size() > 0) co_return true;
    const std::size_t bytes = co_await socket_.async_read_some(buffer_.prepare(first_read_bytes), noting(error));
    buffer_.commit(bytes);
  }
  co_return false;
}

Task<> Connection::exchange() {
  Parser parser;
  parser.header_limit(most_header_bytes);
  parser.body_limit(std::numeric_limits<std::uint64_t>::max());  // Until the head has said which applies.
  keep_alive_ = false;
  HttpResponse response;
  try {
    response = co_await read_and_handle(parser);
  } catch (const Refusal& refusal) {
    response = response_for(refusal);
  }
  const bool left_unread = phase_ == Phase::Reading;
  phase_ = Phase::Answering;

  const RequestHead& head = parser.get();
  site_.origins.share(response, head, parser.is_header_done());
  keep_alive_ = keep_alive_ && admitted_ && !draining_ && site_.keeps_connections && !response.stream;
  auto writer = head.method() == http::verb::head ? nullptr : response.stream;
  ResponseMessage message = message_for(std::move(response), head, keep_alive_);
  error_code error;
  allow(patience_);
  co_await http::async_write(socket_, message, noting(error));
  finish_write(error);
  if (writer && !draining_) co_await run_stream(std::move(writer));
  if (left_unread || (!keep_alive_ && buffer_.size() > 0)) co_await linger();
}

/// Throws a `Refusal` if the request is not read to its end.
Task<HttpResponse> Connection::read_and_handle(Parser& parser) {
  phase_ = Phase::Reading;
  allow(patience_);
  error_code error = parse_received(parser);
  if (!error && !parser.is_header_done()) co_await http::async_read_header(socket_, buffer_, parser, noting(error));
  check_read(error);
  const RequestHead& head = parser.get();
  HttpRequest request = request_from(head);
  std::optional<HttpResponse> intercepted = site_.origins.intercept(head);
  if (!admit() && (!parser.is_done() || (!intercepted && !is_health_check(request))))
    throw Refusal(503, "overloaded", "the server has all the connections that --max-connections allows; try again");

  const bool keep_alive = parser.keep_alive();
  if (!parser.is_done()) request.body = co_await read_body(parser, site_.body_limit(request));
  keep_alive_ = keep_alive;
  phase_ = Phase::Answering;
  deadline_ = Clock::time_point::max();
  if (intercepted) co_return std::move(*intercepted);
  co_return co_await site_.handler(request);
}

Task<std::string> Connection::read_body(Parser& parser, std::size_t limit) {
  const std::uint64_t length = parser.content_length().value_or(limit);
  if (length > limit) throw body_too_large(limit, site_.options);
  parser.body_limit(limit);
  if (length > bytes_per_patience) allow(patience_ * (length / bytes_per_patience + 1));
  if (length > first_read_bytes) buffer_.reserve(most_buffered_bytes);
  error_code error;
  if (expects_continue(parser.get())) {
    ResponseMessage invitation(http::status::continue_, parser.get().version());
    co_await http::async_write(socket_, invitation, noting(error));
    check_read(error);
  }
  error = parse_received(parser);
  if (!error && !parser.is_done()) co_await http::async_read(socket_, buffer_, parser, noting(error));
  if (error == http::error::body_limit) throw body_too_large(limit, site_.options);
  check_read(error);
  co_return std::move(parser.get().body());
}

/// Most requests come whole. A read would then only put this one behind all the loop's other work.
error_code Connection::parse_received(Parser& parser) {
  error_code error;
  if (buffer_.size() > 0) buffer_.consume(parser.put(buffer_.data(), error));
  return error == http::error::need_more ? error_code() : error;
}

void Connection::check_read(error_code error) const {
  if (!error) return;
  if (error == asio::error::operation_aborted)
    throw Refusal(408, "too_slow", fmt::format("send the whole request within {} s", patience_.count()));
  if (error == http::error::header_limit || error == http::error::buffer_overflow)
    throw Refusal(431, "too_large", fmt::format("the headers are over {} bytes", most_header_bytes));
  throw bad_request("this is not an HTTP/1.1 request: " + error.message());
}

Task<> Connection::run_stream(std::function<Task<>(Stream&)> writer) {
  phase_ = Phase::Streaming;
  // Left to itself, the kernel would take megabytes for a client that does not read.
  error_code ignored;
  std::ignore = socket_.set_option(Socket::send_buffer_size(piece_bytes), ignored);
  // A stream's client sends nothing more, so anything to read means that it has gone.
  socket_.async_wait(Socket::wait_read, [self = shared_from_this()](error_code) { self->close(); });
  co_await writer(*this);
}

/// Reads what the client still sends, or a reset could overtake the answer.
Task<> Connection::linger() {
  error_code error;
  std::ignore = socket_.shutdown(Socket::shutdown_send, error);
  allow(linger_time);
  buffer_.clear();
  while (!error) co_await socket_.async_read_some(buffer_.prepare(most_buffered_bytes), noting(error));
}

Task<> Connection::write(std::string text) {
  error_code error;
  allow(patience_);
  co_await asio::async_write(socket_, asio::buffer(text), noting(error));
  finish_write(error);
}

void Connection::finish_write(error_code error) {
  deadline_ = Clock::time_point::max();
  if (error) close();
}

void Connection::check_deadline(Clock::time_point now) {
  if (now < deadline_) return;
  if (phase_ != Phase::Reading) return close();
  error_code ignored;
  std::ignore = socket_.cancel(ignored);
}

void Connection::drain() {
  draining_ = true;
  error_code ignored;
  // A client that has only just connected is about to ask, and could not tell whether a request had been taken.
  if (phase_ == Phase::Idle && (!has_asked_ || socket_.available(ignored) > 0)) return allow(site_.drain_grace);
  if (phase_ == Phase::Idle || phase_ == Phase::Streaming) close();
}

void Connection::close() {
  keep_alive_ = false;
  error_code ignored;
  std::ignore = socket_.close(ignored);
  signal_.notify();
}

}  // namespace troupe::server
