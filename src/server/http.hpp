#pragma once

// What the routes see of HTTP. Framing, origins and the limits on connections are dealt with in http/.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "options.hpp"
#include "refusal.hpp"
#include "sync.hpp"

namespace troupe::server {

/// All of its text but the body is valid UTF-8. A header that was not sent is empty.
struct HttpRequest {
  std::string method;                                      ///< `HEAD` comes as `GET`.
  std::vector<std::string> path;                           ///< Decoded segments, of which `/` has none.
  std::vector<std::pair<std::string, std::string>> query;  ///< Decoded, in order, and with any repeats.
  std::string authorization;
  std::string idempotency_key;
  std::string last_event_id;
  std::int64_t node = 0;  ///< If another node has forwarded it, the one that it was meant for.
  std::string body;
};

inline constexpr std::string_view node_header = "Troupe-Node";
inline constexpr std::string_view event_stream_type = "text/event-stream";

/// A response's body that goes on until either side closes it.
class Stream {
public:
  /// A client that does not read leaves one write in memory, so gather little more than this for each.
  static constexpr std::size_t piece_bytes = 64 << 10;

  /// Ends when the client has taken the text, or has been dropped for being slow.
  virtual Task<> write(std::string text) = 0;
  [[nodiscard]] virtual bool is_open() const = 0;
  /// It is notified when the stream closes. The writer may use it for its own news too.
  virtual Signal& signal() = 0;

protected:
  ~Stream() = default;
};

struct HttpResponse {
  unsigned status = 200;
  std::string body;
  std::string_view content_type = "application/json";
  Headers headers;
  /// If set, it writes the body, which ends when it does. It is not called for `HEAD`, or during a drain.
  std::function<Task<>(Stream&)> stream;
};

HttpResponse response_for(const Refusal& refusal);

class HttpServer {
public:
  /// It must not throw.
  using Handler = std::function<Task<HttpResponse>(const HttpRequest&)>;
  /// How many bytes a request's body may have, given all of the request but that. It must not throw.
  using BodyLimit = std::function<std::size_t(const HttpRequest&)>;

  /// Binds the address, or throws `Io`.
  static std::unique_ptr<HttpServer> listen(Loop& loop, const Options& options);
  virtual ~HttpServer() = default;

  /// Such as `http://127.0.0.1:8080`.
  [[nodiscard]] virtual std::string url() const = 0;
  /// Where other servers can reach it. Throws `InvalidArgument` if it listens on every address, and advertises none.
  [[nodiscard]] virtual std::string advertised_url() const = 0;
  [[nodiscard]] virtual std::size_t connections() const = 0;

  /// Ends after `drain`, once the last connection has.
  virtual Task<> serve(Handler handler, BodyLimit body_limit) = 0;
  /// Has each answer from now on close its connection, so that no client sends a request just as `drain` closes that.
  virtual void keep_no_connections() = 0;
  /// Takes no more requests, closes the streams, and answers the requests in hand. A client that has connected and not
  /// yet asked has the `grace` to do so.
  virtual void drain(std::chrono::seconds grace) = 0;
  [[nodiscard]] virtual bool draining() const = 0;
};

/// What came of sending a request.
struct Delivery {
  enum class Outcome : std::uint8_t {
    NotSent,
    NotAnswered,  ///< It may have been taken or not.
    Answered,
  };

  Outcome outcome = Outcome::NotSent;
  HttpResponse response = {};
};

/// Forwards requests to one other node, on as many connections as they need.
class HttpClient {
public:
  /// Gives `HOST` or `HOST:PORT` as a URL. Throws `InvalidArgument`.
  static std::string checked_url(std::string url, std::uint16_t default_port);
  static std::unique_ptr<HttpClient> make(Loop& loop, const std::string& url, std::int64_t node);
  virtual ~HttpClient() = default;

  /// It waits for as long as the connection lasts. The client must outlive the task, though not the answer's stream.
  virtual Task<Delivery> send(const HttpRequest& request) = 0;
  /// Each request from now on has a connection of its own.
  virtual void keep_no_connections() = 0;
  /// Ends every request and stream that is under way.
  virtual void close_connections() = 0;
};

}  // namespace troupe::server
