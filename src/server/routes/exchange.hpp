#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/json/object.hpp>

#include "http.hpp"
#include "service.hpp"

namespace troupe::server {

/// What a request's path names.
struct PathParameters {
  std::string story;
  VersionNumber version = 0;
  std::string world;
  FlowNumber flow = 0;
  std::int64_t handle = 0;
};

/// One request, from when it has passed its route's checks until it is answered.
class Exchange {
public:
  Exchange(Service& service, const HttpRequest& request)
      : service(service), context(service.context), request(request) {}

  // Each of these gives a member of the body or a parameter of the query, which the route has checked.
  [[nodiscard]] bool has(std::string_view name) const { return fields.contains(name); }
  [[nodiscard]] std::string text(std::string_view name, std::string_view otherwise = "") const;
  [[nodiscard]] std::int64_t number(std::string_view name, std::int64_t otherwise = 0) const;
  [[nodiscard]] bool flag(std::string_view name) const;
  /// The `limit` of a page.
  [[nodiscard]] std::int64_t page_size() const;

  // The world that the path names. Each throws a `Refusal` if there is none.

  /// As the store has it. It brings nothing into memory.
  [[nodiscard]] Task<StoredWorld> stored_world() const;
  /// Holds it in memory as `world` until the answer. It may not be running.
  Task<> open_world();
  /// The same, and it is running.
  Task<> start_world();
  /// Begins a new one as `world`, of the body's `story` and `version`. Gives false if the name is taken.
  Task<bool> draft_world();
  [[nodiscard]] ResidentWorld& world() const { return draft_ ? draft_->world() : *locked_; }

  /// The flow that the path names, in any state.
  Task<LockedFlow> lock_flow();
  /// The same, live or unresumable.
  Task<LockedFlow> load_flow();
  /// The same, live.
  Task<LockedFlow> live_flow();
  // These throw a `Refusal` unless it is so.
  void check_live(const ResidentFlow& flow) const;
  void check_room_for_flows(std::int64_t count) const;

  /// Await it before a change to the world, so that the change and the receipt commit together.
  Task<> begin_change();
  /// Gives the response once it, and all that the world has done, is on the disk.
  Task<HttpResponse> conclude(HttpResponse response);
  /// Ends when the world's changes so far are on the disk.
  Task<> synced();
  /// For a handler that stores the receipt itself.
  std::optional<Receipt> take_receipt(unsigned status);

  /// Makes a token, which the router adds to the answer, and gives its digest.
  std::string issue_token();
  /// No token is stored, so the one in an answer that may be repeated follows from the request and a stored salt.
  [[nodiscard]] std::string token_with_salt(std::string_view salt) const;

  Service& service;
  Context& context;
  const HttpRequest& request;
  bool admin = false;
  std::string token_digest;  ///< Of the sender's.
  PathParameters path;
  LeasePtr lease;  ///< Of the path's world, if other servers share the store.
  boost::json::object fields;
  std::optional<Receipt> receipt;  ///< If the request has an `Idempotency-Key`, until this has been stored.
  std::string issued_token;
  std::vector<Handle> held;  ///< These stay in memory until the request is answered.

private:
  LockedWorld locked_;
  std::unique_ptr<WorldDraft> draft_;
  ResidentWorld::Transaction transaction_;
};

Refusal no_such_flow(const PathParameters& path);

/// Who a flow is, from memory or the store. Nothing unless the world has it.
Task<std::optional<FlowIdentity>> identity_of(Service& service, std::string world, FlowNumber flow);

}  // namespace troupe::server
