#include "routes/router.hpp"

#include <algorithm>
#include <strings.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/json.hpp>
#include <fmt/format.h>

#include "finally.hpp"
#include "log.hpp"
#include "routes/fields.hpp"
#include "routes/strangers.hpp"
#include "routes/turn_reader.hpp"
#include "secrets.hpp"

namespace troupe::server {
namespace {

constexpr std::size_t longest_name = 128;
constexpr std::size_t longest_idempotency_key = 256;

/// Calls `take(name, text)` for each parameter up to the first segment that differs. Gives whether none does.
bool match(std::string_view pattern, const std::vector<std::string>& path, const auto& take) {
  pattern.remove_prefix(1);
  for (const std::string& given : path) {
    if (pattern.empty()) return false;
    const std::string_view wanted = take_until(pattern, '/');
    if (wanted.starts_with('{')) {
      take(wanted, given);
    } else if (wanted != given) {
      return false;
    }
  }
  return pattern.empty();
}

bool has_path(const Route& route, const HttpRequest& request) {
  return match(route.path, request.path, [](std::string_view, const std::string&) {});
}

const Route& find_route(const HttpRequest& request) {
  std::vector<std::string_view> allowed;
  for (const Route& route : routes()) {
    if (!has_path(route, request)) continue;
    if (route.method == request.method) return route;
    allowed.push_back(route.method);
    if (route.method == "GET") allowed.emplace_back("HEAD");
  }
  if (allowed.empty()) throw Refusal(404, "no_such_route", "there is no such route; /openapi.json lists them");
  throw Refusal(405, "wrong_method", fmt::format("this route takes {}", fmt::join(allowed, " or ")),
                {{"Allow", fmt::to_string(fmt::join(allowed, ", "))}});
}

std::string checked_name(std::string_view of, const std::string& name) {
  const auto plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.'; };
  if (!name.empty() && name.size() <= longest_name && !name.starts_with('.') && std::ranges::all_of(name, plain))
    return name;
  throw bad_request(
      fmt::format("a {}'s name has from 1 to {} ASCII letters, digits, '-', '_' and '.', and starts with no '.'", of,
                  longest_name));
}

std::int64_t checked_number(const std::string& text, std::string_view code, const char* message) {
  const std::int64_t number = whole_number(text).value_or(0);
  if (number <= 0) throw Refusal(404, code, message);
  return number;
}

PathParameters read_path(const Route& route, const HttpRequest& request) {
  PathParameters path;
  match(route.path, request.path, [&](std::string_view name, const std::string& text) {
    if (name == "{world}") path.world = checked_name("world", text);
    if (name == "{story}") path.story = checked_name("story", text);
    if (name == "{flow}")
      path.flow = checked_number(text, "no_such_flow", "a flow's id is the number that its turns have as 'flow'");
    if (name == "{version}") path.version = checked_number(text, "no_such_version", "a version is a number from 1");
    if (name == "{handle}")
      path.handle = checked_number(text, "no_such_handle", "name a handle by the number in its 'id'");
  });
  return path;
}

/// Empty if it has no bearer token.
std::string digest_of_token(const HttpRequest& request) {
  constexpr std::string_view scheme = "Bearer ";
  const std::string_view header = request.authorization;
  const bool is_bearer = strncasecmp(request.authorization.c_str(), scheme.data(), scheme.size()) == 0;
  return is_bearer ? digest(header.substr(scheme.size())) : "";
}

/// The library's cures name C++ types, which a client writes as JSON.
std::string with_json_cures(std::string message) {
  boost::replace_last(message, "pass a troupe::List of its items' names", R"(write it as {"$list": ["List.item"]})");
  boost::replace_last(message, "pass a troupe::DivertTarget", R"(write it as {"$divert": "knot"})");
  return message;
}

Refusal refusal_for(const Error& error) {
  const auto refusal = [&](unsigned status) {
    return Refusal(status, to_string(error.code()), with_json_cures(error.what()));
  };
  switch (error.code()) {
  case ErrorCode::Stale:
  case ErrorCode::WrongState: return refusal(409);
  case ErrorCode::Limit: return refusal(413);
  case ErrorCode::Gone: return storage_failed();  // Nothing else stops a world under a request.
  case ErrorCode::Io: return refusal(503);
  default: return refusal(400);
  }
}

/// The message of any other error may name the server's files, or quote the story.
bool is_for_players(ErrorCode code) {
  return code == ErrorCode::Stale || code == ErrorCode::WrongState || code == ErrorCode::InvalidArgument ||
         code == ErrorCode::Gone;
}

/// For the one that is being handled.
HttpResponse response_for_exception(std::string_view operation, bool admin) try {
  throw;
} catch (const Refusal& refusal) {
  return response_for(refusal);
} catch (const Error& error) {
  const bool hidden = !admin && !is_for_players(error.code());
  if (hidden || error.code() == ErrorCode::Io)
    log(Level::Error, "request_failed", {{"operation", operation}, {"message", error.what()}});
  return response_for(
      refusal_for(hidden ? Error(error.code(), "the request failed; the server's log says why") : error));
} catch (const std::exception& error) {
  log(Level::Error, "request_failed", {{"operation", operation}, {"message", error.what()}});
  return response_for({500, "internal", "the server failed; its log says why"});
}

bool is_repeatable(const Route& route, const HttpRequest& request) {
  return route.method == "GET" || !request.idempotency_key.empty() ||
         std::ranges::any_of(route.fields, [](const Field& field) { return field.name == "turn" && field.required; });
}

bool may_make_world(const Route& route, const Exchange& authorized) {
  return authorized.admin ||
         (route.access == Access::AnyoneIfOpen && route.method != "GET" && authorized.path.world == public_world);
}

}  // namespace

Router::Router(Service& service) : service_(service), admin_digest_(digest(service.context.options.admin_token)) {}

std::size_t Router::body_limit(const HttpRequest& head) const {
  const Options& options = service_.context.options;
  const bool uploads = std::ranges::any_of(routes(), [&](const Route& route) {
    return route.uploads && route.method == head.method && has_path(route, head);
  });
  const std::string token = uploads ? digest_of_token(head) : "";
  return !token.empty() && has_digest(admin_digest_, token) ? std::max(options.max_upload, options.max_body)
                                                            : options.max_body;
}

Task<HttpResponse> Router::handle(const HttpRequest& request) {
  const Moment start = std::chrono::steady_clock::now();
  std::string_view operation = "none";
  HttpResponse response;
  Exchange exchange(service_, request);
  const Leases& leases = service_.context.leases;
  try {
    if (request.node != 0 && request.node != leases.node()) throw misdirected();
    const Route& route = find_route(request);
    operation = route.operation;
    exchange.path = read_path(route, request);
    authorize(route, exchange);
    Task<HttpResponse> dispatched = leases.shared() ? dispatch_among_nodes(route, exchange) : dispatch(route, exchange);
    response = co_await std::move(dispatched);
  } catch (const std::exception&) {
    response = response_for_exception(operation, exchange.admin);
  }
  // The node that a client asked counts its request.
  if (request.node != 0) co_return response;
  Metrics& metrics = service_.context.metrics;
  ++metrics.requests[{operation, response.status}];
  metrics.latency.observe(std::chrono::steady_clock::now() - start);
  co_return response;
}

Task<HttpResponse> Router::dispatch_among_nodes(const Route& route, Exchange& exchange) {
  if (exchange.path.world.empty()) {
    if (route.path.starts_with("/v1/stor")) co_await exchange.context.catalog.refresh();
    co_return co_await dispatch(route, exchange);
  }
  WorldRequest sent{.world = exchange.path.world,
                    .request = exchange.request,
                    .may_make_world = may_make_world(route, exchange),
                    .repeatable = is_repeatable(route, exchange.request)};
  sent.answer = [&](LeasePtr lease) { return dispatch_under(std::move(lease), route, exchange); };
  co_return co_await exchange.context.dispatcher.send(sent);
}

/// A refusal too may rest on what is in memory, so it is an answer like any other.
Task<HttpResponse> Router::dispatch_under(LeasePtr lease, const Route& route, const Exchange& authorized) {
  Exchange exchange(service_, authorized.request);
  exchange.admin = authorized.admin;
  exchange.token_digest = authorized.token_digest;
  exchange.path = authorized.path;
  exchange.lease = std::move(lease);
  try {
    co_return co_await dispatch(route, exchange);
  } catch (const std::exception&) {
    co_return response_for_exception(route.operation, exchange.admin);
  }
}

Task<HttpResponse> Router::dispatch(const Route& route, Exchange& exchange) {
  const std::string& world = exchange.path.world;
  check_room(route, world);
  std::size_t& in_hand = service_.context.metrics.requests_in_hand;
  ++in_hand;
  ++in_hand_by_world_[world];
  const Finally answered([&] {
    --in_hand;
    if (const auto count = in_hand_by_world_.find(world); --count->second == 0) in_hand_by_world_.erase(count);
  });
  if (route.access == Access::Player && !exchange.admin) co_await authorize_player(exchange);
  exchange.fields = read_fields(route, exchange.request);

  const bool keyed = route.method != "GET" && !exchange.request.idempotency_key.empty();
  Task<HttpResponse> handled = keyed ? handle_once(route, exchange) : route.handle(exchange);
  HttpResponse response = co_await std::move(handled);
  if (route.answer == "Turn" || route.answer == "NewFlow") {
    TurnReader reader = co_await TurnReader::of(exchange);
    response.body = co_await reader.show(std::move(response.body));
  }
  if (!exchange.issued_token.empty())
    response.body.insert(response.body.size() - 1, fmt::format(R"(,"token":"{}")", exchange.issued_token));
  co_return response;
}

void Router::authorize(const Route& route, Exchange& exchange) const {
  if (route.access == Access::Anyone) return;
  exchange.token_digest = digest_of_token(exchange.request);
  exchange.admin = !exchange.token_digest.empty() && has_digest(admin_digest_, exchange.token_digest);
  if (exchange.admin || (route.access == Access::AnyoneIfOpen && service_.context.options.open)) return;
  if (exchange.token_digest.empty())
    throw Refusal(401, "unauthorized", "send a token as 'Authorization: Bearer TOKEN'",
                  {{"WWW-Authenticate", "Bearer"}});
  if (route.access != Access::Player) throw Refusal(403, "forbidden", "this route takes the admin token");
}

Task<> Router::authorize_player(const Exchange& exchange) {
  const std::optional<FlowIdentity> identity = co_await identity_of(service_, exchange.path.world, exchange.path.flow);
  // A flow that does not exist gets the same answer, so that a token cannot find out which do.
  if (!identity || !has_digest(identity->digests, exchange.token_digest))
    throw Refusal(403, "forbidden", "this token is not for that flow, or has been revoked; ask for a new one");
}

void Router::check_room(const Route& route, const std::string& world) const {
  if (!route.path.starts_with("/v1/")) return;
  const std::size_t most = service_.context.options.max_requests;
  if (service_.context.metrics.requests_in_hand >= most)
    throw Refusal(503, "overloaded", "the server has all the requests in hand that --max-requests allows; try again");
  // So that the requests which queue behind one slow world leave room for the others'.
  const auto of_world = in_hand_by_world_.find(world);
  if (!world.empty() && of_world != in_hand_by_world_.end() && of_world->second >= most - most / 4)
    throw Refusal(429, "busy", "this world has three quarters of the requests that --max-requests allows; try again");
}

Task<HttpResponse> Router::handle_once(const Route& route, Exchange& exchange) {
  const HttpRequest& request = exchange.request;
  if (request.idempotency_key.size() > longest_idempotency_key)
    throw bad_request(fmt::format("an Idempotency-Key has at most {} bytes", longest_idempotency_key));
  Receipt receipt;
  receipt.id = digest(exchange.token_digest + request.idempotency_key);
  receipt.fingerprint = digest(fmt::format("{}\n{}\n{}", route.operation, fmt::join(request.path, "/"), request.body));
  const auto lock = co_await receipts_.lock(receipt.id);
  // A world's requests all come to the node that has it, and any other may be repeated on any node.
  Leases::Claim everywhere;
  if (exchange.path.world.empty()) everywhere = co_await exchange.context.leases.lock("receipt " + receipt.id);
  std::optional<Receipt> earlier = co_await exchange.context.store->receipt(receipt.id);
  if (earlier) {
    if (earlier->fingerprint != receipt.fingerprint)
      throw Refusal(422, "key_reused", "this Idempotency-Key came with another request; give each request its own");
    if (!earlier->salt.empty()) exchange.issued_token = exchange.token_with_salt(earlier->salt);
    co_return text_response(std::move(earlier->body), earlier->status);
  }

  exchange.receipt = std::move(receipt);
  HttpResponse response = co_await route.handle(exchange);
  // A handler leaves the receipt only if doing its work twice would be harmless.
  if (std::optional<Receipt> left = exchange.take_receipt(response.status)) {
    left->body = response.body;
    Changes changes;
    changes.receipts.push_back(std::move(*left));
    co_await exchange.context.committer.commit(std::move(changes));
  }
  co_return response;
}

}  // namespace troupe::server
