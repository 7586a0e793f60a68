#include "routes/exchange.hpp"

#include <fmt/core.h>

#include "secrets.hpp"

namespace troupe::server {
namespace {

constexpr std::size_t most_waiting_for_flow = 64;

}  // namespace

Refusal no_such_flow(const PathParameters& path) {
  return {404, "no_such_flow",
          fmt::format("world '{}' has no flow {}; list its flows, or make one", path.world, path.flow)};
}

Task<std::optional<FlowIdentity>> identity_of(Service& service, std::string world, FlowNumber flow) {
  const ResidentWorld* resident = service.worlds.peek(world);
  if (const FlowIdentity* known = resident != nullptr ? resident->identity(flow) : nullptr) co_return *known;
  co_return co_await service.context.store->identity(std::move(world), flow);
}

std::string Exchange::text(std::string_view name, std::string_view otherwise) const {
  return std::string(has(name) ? std::string_view(fields.at(name).as_string()) : otherwise);
}

std::int64_t Exchange::number(std::string_view name, std::int64_t otherwise) const {
  return has(name) ? fields.at(name).as_int64() : otherwise;
}

bool Exchange::flag(std::string_view name) const { return has(name) && fields.at(name).as_bool(); }

std::int64_t Exchange::page_size() const {
  const std::int64_t size = number("limit", 100);
  if (size < 1 || size > 1000) throw bad_request("'limit' must be from 1 to 1000");
  return size;
}

Task<StoredWorld> Exchange::stored_world() const {
  std::optional<StoredWorld> stored = co_await context.store->world(path.world);
  if (!stored) throw no_such_world(path.world);
  co_return std::move(*stored);
}

Task<> Exchange::open_world() {
  if (locked_ || draft_) co_return;
  locked_ = co_await service.worlds.open(path.world);
  if (!locked_) throw no_such_world(path.world);
}

Task<> Exchange::start_world() {
  co_await open_world();
  co_await world().start();
}

Task<bool> Exchange::draft_world() {
  const auto version = has("version") ? std::optional(number("version")) : std::nullopt;
  draft_ = co_await service.worlds.draft(path.world, text("story", default_story), version);
  if (draft_ && !flag("dry_run")) service.note_new_world(world().row());
  co_return draft_ != nullptr;
}

Task<LockedFlow> Exchange::lock_flow() {
  co_await open_world();
  LockedFlow flow = co_await world().lock_flow(path.flow, most_waiting_for_flow);
  if (!flow) throw no_such_flow(path);
  co_return flow;
}

Task<LockedFlow> Exchange::load_flow() {
  LockedFlow flow = co_await lock_flow();
  co_await flow->load();
  co_return flow;
}

Task<LockedFlow> Exchange::live_flow() {
  LockedFlow flow = co_await load_flow();
  if (flow->state() != ResidentFlow::State::Live) co_await synced();
  check_live(*flow);
  co_return flow;
}

void Exchange::check_live(const ResidentFlow& flow) const {
  if (flow.state() == ResidentFlow::State::Live) return;
  if (flow.state() == ResidentFlow::State::Gone) throw storage_failed();
  const std::string cure =
      admin ? fmt::format(
                  ": {}. It is kept as stored; roll the story back, jump the flow to a knot, import a save, or "
                  "activate a version that has a knot to recover at",
                  flow.problem())
            : ". It is kept as stored; try again later";
  throw Refusal(409, "unresumable",
                fmt::format("flow {} cannot go on in this version of the story{}", flow.number(), cure));
}

void Exchange::check_room_for_flows(std::int64_t count) const {
  if (context.committer.totals.flows + service.flows_starting + count > context.options.max_flows)
    throw Refusal(503, "full", "the server has all the flows that --max-flows allows; delete some, or raise it");
}

Task<> Exchange::begin_change() {
  if (receipt && !draft_) transaction_ = co_await world().begin_transaction();
}

Task<HttpResponse> Exchange::conclude(HttpResponse response) {
  co_await world().recorded();
  if (std::optional<Receipt> kept = take_receipt(response.status)) {
    kept->body = response.body;
    kept->flow = path.flow;
    world().changes().receipts.push_back(std::move(*kept));
  }
  transaction_.end();
  co_await synced();
  co_return response;
}

Task<> Exchange::synced() { return draft_ ? draft_->keep() : world().synced(); }

std::optional<Receipt> Exchange::take_receipt(unsigned status) {
  if (receipt) receipt->status = status;
  return std::exchange(receipt, std::nullopt);
}

std::string Exchange::issue_token() {
  issued_token = make_token();
  if (receipt) {
    receipt->salt = issued_token;
    issued_token = token_with_salt(receipt->salt);
  }
  return digest(issued_token);
}

std::string Exchange::token_with_salt(std::string_view salt) const {
  return digest(fmt::format("{}\n{}\n{}", salt, request.authorization, request.idempotency_key)).substr(0, salt.size());
}

}  // namespace troupe::server
