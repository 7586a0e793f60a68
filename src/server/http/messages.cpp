#include "http/messages.hpp"

#include <charconv>
#include <ctime>

#include <boost/beast/http/rfc7230.hpp>
#include <boost/json/serialize.hpp>
#include <boost/locale/utf.hpp>
#include <boost/url/parse.hpp>
#include <fmt/chrono.h>

namespace troupe::server {
namespace {

namespace urls = boost::urls;
using boost::beast::iequals;

/// Such text may come back in JSON, which has no way to write other bytes.
std::string checked_text(std::string text, std::string_view place) {
  namespace utf = boost::locale::utf;
  for (auto next = text.begin(); next != text.end();) {
    if (!utf::is_valid_codepoint(utf::utf_traits<char>::decode(next, text.end())))
      throw bad_request(fmt::format("the request's {} must be UTF-8", place));
  }
  return text;
}

/// A proxy might go by another of two values than the server would.
std::string only_header(const RequestHead& head, std::string_view name) {
  const auto [first, end] = head.equal_range(name);
  if (first == end) return {};
  if (std::next(first) != end) throw bad_request(fmt::format("the request has more than one {}; send one", name));
  return checked_text(first->value(), name);
}

/// Beast reads a request with any coding but `chunked` as having no body, and then its body as the next request.
void check_framing(const RequestHead& head) {
  const auto [first, end] = head.equal_range(http::field::transfer_encoding);
  if (first == end) return;
  if (head.version() < 11) throw bad_request("HTTP/1.0 has no Transfer-Encoding; send Content-Length");
  if (head.count(http::field::content_length) > 0)
    throw bad_request("the request has both Transfer-Encoding and Content-Length; send one");
  std::vector<std::string_view> codings;
  for (auto field = first; field != end; ++field) {
    const http::opt_token_list list(field->value());
    if (!http::validate_list(list)) throw bad_request("Transfer-Encoding must be 'chunked'");
    codings.insert(codings.end(), list.begin(), list.end());
  }
  if (codings.empty() || !iequals(codings.back(), "chunked")) throw bad_request("Transfer-Encoding must be 'chunked'");
  if (codings.size() > 1)
    throw Refusal(501, "not_implemented", "the only Transfer-Encoding that the server reads is 'chunked', by itself");
}

void check_content_coding(const RequestHead& head) {
  const std::string coding = only_header(head, "Content-Encoding");
  if (coding.empty() || iequals(coding, "identity")) return;
  throw Refusal(415, "unsupported_encoding", "the server reads no Content-Encoding; send the body uncompressed",
                {{"Accept-Encoding", "identity"}});
}

void check_host(const RequestHead& head) {
  const std::string host = only_header(head, "Host");
  if (head.version() >= 11 && head.count(http::field::host) == 0)
    throw bad_request("an HTTP/1.1 request must have a Host header");
  const auto authority = urls::parse_authority(host);
  if (!authority || authority->has_userinfo()) throw bad_request("Host must be a name or an address, with any port");
}

urls::url_view target_of(const RequestHead& head) {
  const bool absolute = !head.target().starts_with('/');
  const auto url = absolute ? urls::parse_absolute_uri(head.target()) : urls::parse_origin_form(head.target());
  if (!url) throw bad_request("the request's target is not a path or a URL; percent-encode any special characters");
  const bool is_web = url->scheme_id() == urls::scheme::http || url->scheme_id() == urls::scheme::https;
  if (absolute && (!is_web || url->encoded_host().empty() || url->has_userinfo()))
    throw bad_request("the request's target must be a path, or an http URL with a host and no user");
  return *url;
}

const std::string& http_date() {
  thread_local std::time_t written = 0;
  thread_local std::string text;
  const std::time_t now = std::time(nullptr);
  if (std::exchange(written, now) != now) text = fmt::format("{:%a, %d %b %Y %T} GMT", fmt::gmtime(now));
  return text;
}

}  // namespace

HttpRequest request_from(const RequestHead& head) {
  check_framing(head);
  check_content_coding(head);
  check_host(head);
  HttpRequest request{.method = head.method() == http::verb::head ? "GET" : head.method_string(),
                      .authorization = only_header(head, "Authorization"),
                      .idempotency_key = only_header(head, "Idempotency-Key"),
                      .last_event_id = only_header(head, "Last-Event-ID")};
  const std::string node = only_header(head, node_header);
  std::from_chars(node.data(), node.data() + node.size(), request.node);
  if (head.method() == http::verb::options && head.target() == "*") return request;
  const urls::url_view target = target_of(head);
  request.path.reserve(target.segments().size());
  for (std::string segment : target.segments()) request.path.push_back(checked_text(std::move(segment), "path"));
  // Forms and `URLSearchParams` write a space as '+'.
  const urls::encoding_opts form(/*space_as_plus_=*/true);
  for (const auto& parameter : target.encoded_params()) {
    if (parameter.key.empty() && !parameter.has_value) continue;
    request.query.emplace_back(checked_text(parameter.key.decode(form), "query"),
                               checked_text(parameter.value.decode(form), "query"));
  }
  return request;
}

std::string authority_of(const RequestHead& head) {
  if (head.target().starts_with('/') || head.target() == "*") return head[http::field::host];
  return std::string(target_of(head).encoded_host_and_port());
}

ResponseMessage message_for(HttpResponse response, const RequestHead& head, bool keep_alive) {
  ResponseMessage message;
  message.result(response.status);
  message.insert(http::field::date, http_date());
  if (response.status != 204) {
    message.insert(http::field::content_type, response.content_type);
    message.insert("X-Content-Type-Options", "nosniff");
    if (response.stream) {
      message.insert("X-Accel-Buffering", "no");  // Or nginx holds a stream's events back.
    } else {
      message.content_length(response.body.size());
    }
  }
  message.insert(http::field::cache_control, "no-store");
  if (!keep_alive || head.version() < 11) message.insert(http::field::connection, keep_alive ? "keep-alive" : "close");
  for (const auto& [name, value] : response.headers) message.insert(name, value);
  if (head.method() != http::verb::head) message.body() = std::move(response.body);
  return message;
}

HttpResponse response_for(const Refusal& refusal) {
  const boost::json::object body{{"error", {{"code", refusal.code}, {"message", refusal.what()}}}};
  HttpResponse response{.status = refusal.status, .body = boost::json::serialize(body), .headers = refusal.headers};
  if (refusal.status == 429 || refusal.status == 503) response.headers.emplace_back("Retry-After", "1");
  return response;
}

}  // namespace troupe::server
