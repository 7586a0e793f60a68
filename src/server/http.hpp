#pragma once

// What the routes see of HTTP. Framing, origins and the limits on connections are dealt with in http/.

#include <cstddef>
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
  std::string body;
};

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
  [[nodiscard]] virtual std::size_t connections() const = 0;

  /// Ends after `drain`, once the last connection has.
  virtual Task<> serve(Handler handler, BodyLimit body_limit) = 0;
  /// Takes no more requests, closes the streams, and answers the requests in hand.
  virtual void drain() = 0;
  [[nodiscard]] virtual bool draining() const = 0;
};

}  // namespace troupe::server
