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

}  // namespace

std::vector<Route> service_routes() {
  return {
      {"GET", "/healthz", "health", Access::Anyone, health, "Answer once ready.", "application/json"},
      {"GET", "/metrics", "metrics", Access::Admin, metrics, "Get Prometheus metrics.", "text/plain"},
      {"GET", "/openapi.json", "openapi", Access::Anyone, openapi, "Get this document.", "application/json"},
  };
}

}  // namespace troupe::server
