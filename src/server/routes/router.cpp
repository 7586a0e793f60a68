#include "routes/router.hpp"

#include <algorithm>

#include <boost/algorithm/string/predicate.hpp>
#include <boost/json.hpp>
#include <fmt/format.h>

#include "finally.hpp"
#include "log.hpp"
#include "routes/fields.hpp"
#include "secrets.hpp"

namespace troupe::server {
namespace {

constexpr std::size_t longest_world_name = 128;

struct PathParameters {
  std::optional<std::string_view> world;
  std::optional<std::string_view> flow;
};

std::optional<PathParameters> match(std::string_view pattern, const std::vector<std::string>& path) {
  PathParameters found;
  pattern.remove_prefix(1);
  for (const std::string& given : path) {
    if (pattern.empty()) return std::nullopt;
    const std::string_view wanted = take_until(pattern, '/');
    if (wanted.starts_with('{')) {
      (wanted == "{world}" ? found.world : found.flow) = given;
    } else if (wanted != given) {
      return std::nullopt;
    }
  }
  return pattern.empty() ? std::optional(found) : std::nullopt;
}

std::pair<const Route&, PathParameters> find_route(std::string_view method, const std::vector<std::string>& path) {
  std::vector<std::string_view> allowed;
  for (const Route& route : routes()) {
    const std::optional<PathParameters> parameters = match(route.path, path);
    if (parameters && route.method == method) return {route, *parameters};
    if (parameters) allowed.push_back(route.method);
  }
  if (allowed.empty()) throw Refusal(404, "no_such_route", "there is no such route; /openapi.json lists them");
  throw Refusal(405, "wrong_method", fmt::format("this route takes {}", fmt::join(allowed, " or ")),
                {{"Allow", fmt::to_string(fmt::join(allowed, ", "))}});
}

void read_path(const PathParameters& parameters, Exchange& exchange) {
  if (const auto& name = parameters.world) {
    const auto plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.'; };
    if (name->empty() || name->size() > longest_world_name || name->starts_with('.') ||
        !std::ranges::all_of(*name, plain)) {
      throw bad_request(
          fmt::format("a world's name has from 1 to {} ASCII letters, digits, '-', '_' and '.', and starts with no '.'",
                      longest_world_name));
    }
    exchange.world = *name;
  }
  if (!parameters.flow) return;
  exchange.flow = whole_number(*parameters.flow).value_or(0);
  if (exchange.flow <= 0) throw Refusal(404, "no_such_flow", "a flow's id is the number that its turns have as 'flow'");
}

Refusal refusal_for(const Error& error) {
  const auto refusal = [&](unsigned status) { return Refusal(status, to_string(error.code()), error.what()); };
  switch (error.code()) {
  case ErrorCode::Stale:
  case ErrorCode::WrongState: return refusal(409);
  case ErrorCode::Limit: return refusal(413);
  case ErrorCode::Gone: return storage_failed();  // Nothing else stops a world under a request.
  case ErrorCode::Io: return refusal(503);
  default: return refusal(400);
  }
}

}  // namespace

Router::Router(House& house) : house_(house), admin_digest_(digest(house.options.admin_token)) {}

Task<HttpResponse> Router::handle(const HttpRequest& request) {
  const Moment start = std::chrono::steady_clock::now();
  std::string_view operation = "none";
  HttpResponse response;
  try {
    response = co_await dispatch(request, operation);
  } catch (const Refusal& refusal) {
    response = response_for(refusal);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::Io)
      log(Level::Error, "request_failed", {{"operation", operation}, {"message", error.what()}});
    response = response_for(refusal_for(error));
  } catch (const std::exception& error) {
    log(Level::Error, "request_failed", {{"operation", operation}, {"message", error.what()}});
    response = response_for({500, "internal", "the server failed; its log says why"});
  }
  ++house_.metrics.requests[{operation, response.status}];
  house_.metrics.latency.observe(std::chrono::steady_clock::now() - start);
  co_return response;
}

Task<HttpResponse> Router::dispatch(const HttpRequest& request, std::string_view& operation) {
  const auto found = find_route(request.method, request.path);
  const Route& route = found.first;
  operation = route.operation;
  Exchange exchange{house_, request};
  read_path(found.second, exchange);
  authorize(route, exchange);
  std::size_t& in_hand = house_.metrics.requests_in_hand;
  if (route.visits && in_hand >= house_.options.max_requests)
    throw Refusal(503, "overloaded", "the server has all the requests in hand that --max-requests allows; try again");
  ++in_hand;
  const Finally answered([&] { --in_hand; });
  exchange.fields = read_fields(route, request);

  Door::Visit visit;
  if (route.visits) visit = co_await house_.door.enter();
  co_return co_await route.handle(exchange);
}

void Router::authorize(const Route& route, Exchange& exchange) {
  if (route.access == Access::Anyone) return;
  constexpr std::string_view scheme = "Bearer ";
  const std::string_view header = exchange.request.authorization;
  if (!boost::algorithm::istarts_with(header, scheme)) {
    if (route.access == Access::AnyoneIfOpen && house_.options.open) return;
    throw Refusal(401, "unauthorized", "send a token as 'Authorization: Bearer TOKEN'",
                  {{"WWW-Authenticate", "Bearer"}});
  }
  const std::string given = digest(header.substr(scheme.size()));
  exchange.admin = has_digest(admin_digest_, given);
  if (exchange.admin || (route.access == Access::AnyoneIfOpen && house_.options.open)) return;
  if (route.access != Access::Player) throw Refusal(403, "forbidden", "this route takes the admin token");
  // A flow that does not exist gets the same answer, so that a token cannot find out which do.
  const std::optional<FlowIdentity> identity = house_.identity(exchange.world, exchange.flow);
  if (!identity || !has_digest(identity->digests, given))
    throw Refusal(403, "forbidden", "this token is not for that flow; use the one that came with its first turn");
}

}  // namespace troupe::server
