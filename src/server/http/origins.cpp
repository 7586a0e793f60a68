#include "http/origins.hpp"

#include <algorithm>

#include <boost/url/parse.hpp>

namespace troupe::server {
namespace {

/// An outsider can point a name of theirs at this machine, and a browser then takes their page for the server's own.
/// They cannot do that with an address or `localhost`, or get past the certificate of a proxy with TLS.
bool is_own_page(const RequestHead& head) {
  const auto origin = boost::urls::parse_uri(head[http::field::origin]);
  if (!origin) return false;
  const bool named = origin->host_type() == boost::urls::host_type::name && origin->encoded_host() != "localhost";
  if (named && origin->scheme_id() != boost::urls::scheme::https) return false;
  // A proxy may have replaced Host, but it passes on the browser's own word, which no script can set.
  const std::string_view site = head["Sec-Fetch-Site"];
  return site.empty() ? std::string_view(origin->encoded_host_and_port()) == authority_of(head) : site == "same-origin";
}

}  // namespace

std::optional<HttpResponse> Origins::intercept(const RequestHead& head) const {
  const std::string_view origin = head[http::field::origin];
  const bool listed = is_listed(origin);
  if (!origin.empty() && !listed && !is_own_page(head))
    return response_for(
        {403, "forbidden_origin", "pages of this origin may not use the server; list it with --origin"});
  if (head.method() != http::verb::options || (!listed && head.target() != "*")) return std::nullopt;
  return HttpResponse{
      .status = 204,
      .headers = {{"Access-Control-Allow-Methods", "GET, POST, PUT, PATCH, DELETE"},
                  {"Access-Control-Allow-Headers", "Authorization, Content-Type, Idempotency-Key, Last-Event-ID"},
                  {"Access-Control-Max-Age", "600"}}};
}

void Origins::share(HttpResponse& response, const RequestHead& head, bool whole) const {
  if (listed_.empty()) return;
  const std::string_view origin = head[http::field::origin];
  // The origin may be in the part that was not read, and the refusal of such a request holds nothing private.
  const bool unknown = origin.empty() && !whole;
  if (!unknown && !is_listed(origin)) return;
  response.headers.emplace_back("Access-Control-Allow-Origin", unknown ? "*" : origin);
  response.headers.emplace_back("Access-Control-Expose-Headers", "*");
  response.headers.emplace_back("Vary", "Origin");
}

bool Origins::is_listed(std::string_view origin) const {
  return !origin.empty() && std::ranges::find(listed_, origin) != listed_.end();
}

}  // namespace troupe::server
