#include "embedded.hpp"
#include "routes/openapi.hpp"
#include "routes/route.hpp"

namespace troupe::server {
namespace {

Task<HttpResponse> openapi(Exchange& /*exchange*/) { co_return json_response(openapi_document()); }

Task<HttpResponse> health(Exchange& exchange) {
  const Leases& leases = exchange.context.leases;
  if (leases.leaving) throw Refusal(503, "leaving", "this server is handing its worlds over, and will then stop");
  if (!exchange.context.committer.healthy() || (leases.shared() && leases.node() == 0)) throw storage_failed();
  co_return text_response(R"({"status":"ok"})");
}

Task<HttpResponse> metrics(Exchange& exchange) {
  Exposition out;
  exchange.service.write_metrics(out);
  co_return HttpResponse{.body = std::move(out.text), .content_type = "text/plain; version=0.0.4"};
}

HttpResponse page_file(std::string_view text, std::string_view type) {
  return {.body = std::string(text),
          .content_type = type,
          .headers = {
              {"Content-Security-Policy", "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'"},
              {"Referrer-Policy", "no-referrer"}}};
}

Task<HttpResponse> page(Exchange& /*exchange*/) { co_return page_file(embedded::index_html, "text/html"); }
Task<HttpResponse> page_script(Exchange& /*exchange*/) { co_return page_file(embedded::player_js, "text/javascript"); }
Task<HttpResponse> page_style(Exchange& /*exchange*/) { co_return page_file(embedded::player_css, "text/css"); }

}  // namespace

std::vector<Route> service_routes() {
  return {
      {"GET", "/healthz", "health", Access::Anyone, health, "Answer once ready.", "application/json"},
      {"GET", "/metrics", "metrics", Access::Admin, metrics, "Get Prometheus metrics.", "text/plain"},
      {"GET", "/openapi.json", "openapi", Access::Anyone, openapi, "Get this document.", "application/json"},
      {"GET", "/", "page", Access::Anyone, page, "Get the web player.", "text/html"},
      {"GET", "/player.js", "page_script", Access::Anyone, page_script, "Get its code.", "text/javascript"},
      {"GET", "/player.css", "page_style", Access::Anyone, page_style, "Get its style.", "text/css"},
  };
}

}  // namespace troupe::server
