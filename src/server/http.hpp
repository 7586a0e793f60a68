#pragma once

// What the server needs of Asio and Beast. Only http.cpp includes them, which keeps the rest quick to compile.

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "options.hpp"
#include "refusal.hpp"
#include "task.hpp"

namespace troupe::server {

struct HttpRequest {
  std::string method;
  std::string target;
  std::string authorization;
  std::string origin;
  std::string host;
  std::string last_event_id;
  std::string body;
};

/// A response's body that goes on until either side closes it.
class Stream {
public:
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
  std::string headers;  ///< Whole lines. Nothing from a request goes here unless it matched a known value.
  std::function<Task<>(Stream&)> stream;
};

HttpResponse response_for(const Refusal& refusal);

/// An event loop with an HTTP listener on it.
class HttpServer : public Loop {
public:
  using Handler = std::function<Task<HttpResponse>(const HttpRequest&)>;

  /// Binds the address, or throws `Io`.
  static std::unique_ptr<HttpServer> listen(const Options& options);
  virtual ~HttpServer() = default;

  /// Such as `http://127.0.0.1:8080`.
  [[nodiscard]] virtual std::string url() const = 0;
  [[nodiscard]] virtual std::size_t connections() const = 0;
  /// A signal has come: no new request is taken.
  [[nodiscard]] virtual bool draining() const = 0;

  /// Serves until it has drained and every spawned task has ended.
  virtual void run(Handler handler) = 0;
};

}  // namespace troupe::server
