#include "worlds/world_archive.hpp"

#include <set>

#include <boost/json.hpp>
#include <fmt/core.h>

#include <troupe/timer.hpp>

#include "worlds/call_ids.hpp"
#include "worlds/wording.hpp"
#include "worlds/world_cache.hpp"

namespace troupe::server {
namespace {

constexpr std::int64_t archive_version = 1;
constexpr std::int64_t rows_exported_together = 64;
/// Ids and turn numbers must leave room to count on, and survive JavaScript.
constexpr std::int64_t greatest_imported_number = (std::int64_t{1} << 53) - 1;

std::string json_string(std::string_view text) { return boost::json::serialize(text); }

[[noreturn]] void refuse_archive(const std::string& why) {
  throw Error(ErrorCode::BadSave, fmt::format("cannot import the world: {}; give what exporting a world gave", why));
}

const boost::json::value& member_of(const boost::json::value& owner, std::string_view name, boost::json::kind kind) {
  const boost::json::value* member = owner.is_object() ? owner.get_object().if_contains(name) : nullptr;
  if (member == nullptr || member->kind() != kind)
    refuse_archive(fmt::format("'{}' is missing, or is no {}", name, std::string_view(to_string(kind))));
  return *member;
}

std::int64_t number_of(const boost::json::value& owner, std::string_view name) {
  const boost::json::value* member = owner.is_object() ? owner.get_object().if_contains(name) : nullptr;
  boost::system::error_code inexact;
  const std::int64_t number = member != nullptr ? member->to_number<std::int64_t>(inexact) : -1;
  if (inexact || number < 0 || number > greatest_imported_number)
    refuse_archive(fmt::format("'{}' is missing, or is no whole number from 0 to 2^53", name));
  return number;
}

StoredHandle handle_from(const boost::json::value& json, const Settings& settings) {
  const std::string kind(member_of(json, "$handle", boost::json::kind::string).get_string());
  const boost::json::value* recipe = json.get_object().if_contains("recipe");
  if (recipe == nullptr) refuse_archive("a handle has no 'recipe'");
  const Token token(kind, number_of(json, "id"));
  if (kind == Timer::KIND) return {token, fmt::format(R"({{"due":{}}})", number_of(*recipe, "due"))};
  if (!settings.has_kind(kind)) {
    throw Error(ErrorCode::UnknownName,
                fmt::format("the world has handles of the kind '{}', and this version has no such kind; upload one "
                            "that names it in 'kinds'",
                            kind));
  }
  return {token, boost::json::serialize(*recipe), true};
}

}  // namespace

Task<> WorldExport::begin(std::string world) {
  std::optional<StoredWorld> row = co_await store_->world(world);
  if (!row) throw no_such_world(world);
  world_ = std::move(*row);
  Entries entries = co_await store_->entries(world_.number);
  // The store leaves out the defaults, and another version may have others.
  VersionPtr version = co_await context_.catalog.version_if_it_compiles(world_.story, world_.version);
  const std::string version_digest = version ? version->digest : "";
  if (version) {
    Trial trial(context_, world_.story, std::move(version));
    co_await trial.load_world(unknown_version, entries);
    entries = co_await trial.entries();
  }
  opening_ = fmt::format(R"({{"troupe_world":{},"story":{},"version":{},"digest":"{}","open":{},"entries":[)",
                         archive_version, json_string(world_.story), world_.version, version_digest, world_.open);
  for (const auto& [name, saved] : entries) opening_.append(opening_.ends_with('[') ? "" : ",").append(saved.json);
}

Task<> WorldExport::write(Stream& stream) {
  co_await stream.write(std::move(opening_) + R"(],"flows":[)");
  co_await write_flows(stream);
  co_await stream.write(R"(],"handles":[)");
  co_await write_handles(stream);
  co_await stream.write("]}");
}

Task<> WorldExport::write_flows(Stream& stream) {
  FlowNumber last = 0;
  for (Page<StoredFlow> page{.more = true}; page.more && stream.is_open();) {
    page = co_await store_->flows(world_.number, last, rows_exported_together);
    std::string text;
    for (const StoredFlow& flow : page.items) {
      const std::string save = co_await context_.catalog.with_its_places(world_.story, flow.save);
      text += fmt::format(R"({}{{"flow":{},"key":{},"language":{},"turn":{},"save":{}}})", last != 0 ? "," : "",
                          flow.number, json_string(flow.identity.key), json_string(flow.identity.language),
                          flow.turn.number, save);
      last = flow.number;
    }
    if (!text.empty()) co_await stream.write(std::move(text));
  }
}

Task<> WorldExport::write_handles(Stream& stream) {
  std::int64_t last = -1;
  for (Page<StoredHandle> page{.more = true}; page.more && stream.is_open();) {
    page = co_await store_->handles(world_.number, last, rows_exported_together);
    std::string text;
    for (const StoredHandle& handle : page.items) {
      text += fmt::format(R"({}{{"$handle":{},"id":{},"recipe":{}}})", last >= 0 ? "," : "",
                          json_string(handle.token.first), handle.token.second, handle.recipe);
      last = handle.token.second;
    }
    if (!text.empty()) co_await stream.write(std::move(text));
  }
}

Task<> WorldImport::read(const boost::json::value& archive) {
  using boost::json::kind;
  if (number_of(archive, "troupe_world") != archive_version) refuse_archive("it is of a later Troupe");
  const StoredWorld& row = world_.row();
  const VersionPtr version = co_await world_.context.catalog.version(row.story, row.version);
  open_ = member_of(archive, "open", kind::bool_).get_bool();
  for (const boost::json::value& handle : member_of(archive, "handles", kind::array).get_array())
    handles_.push_back(handle_from(handle, version->bundle.settings));

  Entries given;
  for (const boost::json::value& entry : member_of(archive, "entries", kind::array).get_array())
    given[std::to_string(given.size())].json = boost::json::serialize(entry);
  Trial trial(world_.context, row.story, version);
  const Outcome shared = co_await trial.load_world(unknown_version, given);
  bool lossy = report_.add(row.name, shared);
  given.clear();
  entries_ = co_await trial.entries_to_store(given);

  std::set<std::string> keys;
  const boost::json::array& flows = member_of(archive, "flows", kind::array).get_array();
  // Each load waits for a worker several times, so a batch of them waits together.
  while (flows_.size() < flows.size()) {
    std::size_t next = flows_.size();
    std::vector<std::string> saves;
    while (flows_.size() < flows.size() && std::ssize(saves) < Trial::flows_together) {
      const ImportedFlow& flow = flows_.emplace_back(read_flow(flows[flows_.size()]));
      if (!flow.key.empty() && !keys.insert(flow.key).second)
        refuse_archive(fmt::format("two flows have the key {}", json_string(flow.key)));
      saves.push_back(flow.save.json);
    }
    std::vector<Outcome> outcomes = co_await trial.load_saves(std::move(saves));
    for (Outcome& outcome : outcomes) lossy |= settle_flow(flows_[next++], std::move(outcome));
  }
  report_.add_world(lossy);
}

WorldImport::ImportedFlow WorldImport::read_flow(const boost::json::value& json) {
  ImportedFlow flow;
  flow.old_number = number_of(json, "flow");
  flow.key = member_of(json, "key", boost::json::kind::string).get_string();
  if (flow.key.size() > longest_key)
    refuse_archive(fmt::format("the key of flow {} has over {} bytes", flow.old_number, longest_key));
  if (json.get_object().contains("language"))
    flow.language = checked_language(member_of(json, "language", boost::json::kind::string).get_string());
  flow.turn = std::max<std::int64_t>(number_of(json, "turn"), 1);
  flow.save.json = boost::json::serialize(member_of(json, "save", boost::json::kind::object));
  return flow;
}

bool WorldImport::settle_flow(ImportedFlow& flow, Outcome outcome) {
  if (!outcome.error.empty()) refuse_archive(fmt::format("flow {}: {}", flow.old_number, outcome.error));
  outcome.flow = flow.old_number;
  flow.save.tokens = outcome.tokens;
  // One that is ready to take a fallback does so when it is converted.
  const bool stands = !outcome.lost_in && outcome.turn.status != Status::Ready;
  flow.status = stands ? to_string(outcome.turn.status) : unresumable_status;
  if (stands) flow.text = TurnText(outcome.turn, outcome.choice_ids);
  if (stands && outcome.turn.status == Status::Waiting) {
    std::string id = call_id_in(flow.save.json);
    if (id.empty()) {
      id = make_call_id();
      flow.save.json = with_call_id(std::move(flow.save.json), id);
    }
    flow.text.add_call_id(id);
  }
  return report_.add(world_.row().name, outcome);
}

Task<boost::json::object> WorldImport::write() {
  StoredWorld row = world_.row();
  row.open = open_;
  row.converting = true;  // That gives each flow its alarm.
  world_.write_row(std::move(row));
  world_.replace_entries({}, entries_);
  world_.changes().minted = std::move(handles_);
  world_.changes().all_released = true;

  boost::json::object numbers;
  for (ImportedFlow& flow : flows_) {
    const FlowNumber number = co_await world_.context.store->new_flow_number();
    numbers[std::to_string(flow.old_number)] = number;
    std::vector<Token> held;
    world_.replace_tokens(held, flow.save.tokens);
    FlowWrite& write = world_.write_flow(number);
    write.identity = {std::move(flow.key), "", std::move(flow.language)};
    write.status = flow.status;
    write.save = {{}, std::move(flow.save)};
    world_.changes().history.push_back({"turn", flow.text.body(number, flow.turn, false, ""), number, flow.turn});
    if (flow.status == unresumable_status) world_.changes().history.push_back(resumability_event(number, true));
  }
  co_return numbers;
}

}  // namespace troupe::server
