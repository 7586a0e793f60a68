#include <limits>
#include <unordered_set>

#include <boost/asio/connect.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <fmt/format.h>

#include <troupe/error.hpp>

#include "http/connection.hpp"
#include "wall_time.hpp"

namespace troupe::server {
namespace {

/// Well under the time for which a server keeps an idle connection, so that it never closes one that is being used.
constexpr std::chrono::seconds longest_idle{30};
constexpr std::size_t most_idle = 1024;
constexpr std::size_t answer_read_bytes = 4096;

/// One connection to the other server.
struct Link {
  using All = std::unordered_set<Link*>;

  Link(Loop& loop, std::shared_ptr<All> all) : socket(loop.executor()), all(std::move(all)) {
    this->all->insert(this);
    buffer.reserve(answer_read_bytes);
  }
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  ~Link() { all->erase(this); }

  void close() {
    boost::system::error_code ignored;
    std::ignore = socket.close(ignored);
    closed = true;
  }
  /// For one that is idle.
  bool is_usable() {
    char byte = 0;
    return !closed && std::chrono::steady_clock::now() - used < longest_idle &&
           ::recv(socket.native_handle(), &byte, 1, MSG_PEEK | MSG_DONTWAIT) < 0 && errno == EAGAIN;
  }

  Socket socket;
  boost::beast::flat_buffer buffer;
  std::shared_ptr<All> all;
  Moment used;
  bool closed = false;
};

/// Each value came as a header's, and so has no line break.
std::string request_text(const HttpRequest& request, std::string_view host, std::int64_t node) {
  const auto encoded = [](const std::string& part) { return boost::urls::encode(part, boost::urls::unreserved_chars); };
  std::string text = request.method + ' ';
  for (const std::string& segment : request.path) text.append("/").append(encoded(segment));
  for (const char* mark = "?"; const auto& [name, value] : request.query)
    text.append(std::exchange(mark, "&")).append(encoded(name)).append("=").append(encoded(value));
  fmt::format_to(std::back_inserter(text), " HTTP/1.1\r\nHost: {}\r\n{}: {}\r\nContent-Length: {}\r\n", host,
                 node_header, node, request.body.size());
  const auto add = [&](std::string_view name, const std::string& value) {
    if (!value.empty()) text.append(name).append(": ").append(value).append("\r\n");
  };
  add("Authorization", request.authorization);
  add("Idempotency-Key", request.idempotency_key);
  add("Last-Event-ID", request.last_event_id);
  return text.append("\r\n").append(request.body);
}

/// Passes a body on until either side closes it.
Task<> relay(std::shared_ptr<Link> link, Stream& stream) {
  while (stream.is_open()) {
    if (link->buffer.size() > 0) {
      std::string text(static_cast<const char*>(link->buffer.data().data()), link->buffer.size());
      link->buffer.clear();
      co_await stream.write(std::move(text));
    }
    std::optional<std::size_t> read;
    link->socket.async_read_some(link->buffer.prepare(answer_read_bytes),
                                 [&](boost::system::error_code, std::size_t bytes) {
                                   read = bytes;
                                   stream.signal().notify();
                                 });
    while (!read) {
      if (!stream.is_open()) link->close();
      co_await stream.signal().wait();
    }
    if (*read == 0) break;
    link->buffer.commit(*read);
  }
}

class Client final : public HttpClient {
public:
  Client(Loop& loop, const boost::urls::url_view& url, std::int64_t node)
      : loop_(loop),
        authority_(url.encoded_host_and_port()),
        host_(url.host_address()),
        port_(url.has_port() ? std::string(url.port()) : "80"),
        node_(node) {}

  Task<Delivery> send(const HttpRequest& request) override {
    std::shared_ptr<Link> link = idle_link();
    boost::system::error_code error;
    if (!link) {
      link = std::make_shared<Link>(loop_, links_);
      co_await connect(*link);
    }
    const std::string text = request_text(request, authority_, node_);
    co_await asio::async_write(link->socket, asio::buffer(text), noting(error));
    if (error) co_return Delivery{Delivery::Outcome::NotSent};

    http::response_parser<http::string_body> parser;
    parser.body_limit(std::numeric_limits<std::uint64_t>::max());
    co_await http::async_read_header(link->socket, link->buffer, parser, noting(error));
    const bool streams = !error && parser.need_eof();
    if (!error && !streams && !parser.is_done())
      co_await http::async_read(link->socket, link->buffer, parser, noting(error));
    if (error) co_return Delivery{Delivery::Outcome::NotAnswered};

    ResponseMessage& message = parser.get();
    HttpResponse response{.status = message.result_int(), .body = std::move(message.body())};
    if (message[http::field::content_type] == event_stream_type) response.content_type = event_stream_type;
    for (const char* name : {"Retry-After", "WWW-Authenticate"}) {
      if (const auto found = message.find(name); found != message.end())
        response.headers.emplace_back(name, found->value());
    }
    if (streams) {
      response.stream = [link](Stream& stream) { return relay(link, stream); };
    } else if (parser.keep_alive() && keeps_idle_ && idle_.size() < most_idle) {
      link->used = std::chrono::steady_clock::now();
      idle_.push_back(std::move(link));
    }
    co_return Delivery{Delivery::Outcome::Answered, std::move(response)};
  }

  void keep_no_connections() override {
    keeps_idle_ = false;
    idle_.clear();
  }

  void close_connections() override {
    idle_.clear();
    for (Link* link : *links_) link->close();
  }

private:
  std::shared_ptr<Link> idle_link() {
    while (!idle_.empty()) {
      std::shared_ptr<Link> link = std::move(idle_.back());
      idle_.pop_back();
      if (link->is_usable()) return link;
    }
    return nullptr;
  }

  /// It leaves the link closed if it fails.
  Task<> connect(Link& link) {
    boost::system::error_code error;
    asio::ip::basic_resolver<asio::ip::tcp, Executor> resolver(loop_.executor());
    const auto endpoints = co_await resolver.async_resolve(host_, port_, noting(error));
    if (!error && !link.closed) co_await asio::async_connect(link.socket, endpoints, noting(error));
    if (!error) std::ignore = link.socket.set_option(asio::ip::tcp::no_delay(true), error);
    if (error) link.close();
  }

  Loop& loop_;
  std::string authority_;
  std::string host_;
  std::string port_;
  std::int64_t node_;
  std::shared_ptr<Link::All> links_ = std::make_shared<Link::All>();  // A stream's may outlive the client.
  std::vector<std::shared_ptr<Link>> idle_;
  bool keeps_idle_ = true;
};

}  // namespace

std::string HttpClient::checked_url(std::string url, std::uint16_t default_port) {
  if (url.find("://") == std::string::npos) url.insert(0, "http://");
  const auto parsed = boost::urls::parse_absolute_uri(url);
  if (!parsed || parsed->scheme() != "http" || parsed->host().empty() || parsed->has_userinfo() ||
      parsed->encoded_path().size() > 1 || parsed->has_query() || (parsed->has_port() && parsed->port_number() == 0)) {
    throw Error(ErrorCode::InvalidArgument,
                "--advertise must be where the other servers reach this one by plain HTTP, as HOST or HOST:PORT");
  }
  return fmt::format("http://{}:{}", std::string(parsed->encoded_host()),
                     parsed->has_port() ? parsed->port_number() : default_port);
}

std::unique_ptr<HttpClient> HttpClient::make(Loop& loop, const std::string& url, std::int64_t node) {
  return std::make_unique<Client>(loop, boost::urls::url_view(url), node);
}

}  // namespace troupe::server
