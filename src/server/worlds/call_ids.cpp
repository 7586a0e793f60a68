#include "worlds/call_ids.hpp"

#include <boost/json.hpp>
#include <fmt/core.h>

#include <troupe/limits.hpp>

#include "secrets.hpp"

namespace troupe::server {
namespace {

constexpr std::string_view call_id_member = "server_call_id";
constexpr std::size_t call_id_size = 32;

/// An imported save may have anything there.
std::string id_in_member(std::string_view text, std::string_view member) {
  if (text.find(member) == std::string_view::npos) return "";
  boost::json::parse_options options;
  options.max_depth = LoadLimits().nesting;
  options.allow_invalid_utf8 = true;
  boost::system::error_code unreadable;
  const boost::json::value json = boost::json::parse(text, unreadable, {}, options);
  const boost::json::value* given = json.is_object() ? json.get_object().if_contains(member) : nullptr;
  if (given == nullptr || !given->is_string()) return "";
  const std::string_view id = given->get_string();
  const bool well_formed = id.size() <= call_id_size && id.find_first_not_of("0123456789abcdef-") == std::string::npos;
  return well_formed ? std::string(id) : "";
}

}  // namespace

std::string make_call_id() { return make_token().substr(0, call_id_size); }

std::string with_call_id(std::string save, std::string_view id) {
  if (!id.empty()) save.insert(save.rfind('}'), fmt::format(R"(,"{}":"{}")", call_id_member, id));
  return save;
}

std::string call_id_in(std::string_view save) { return id_in_member(save, call_id_member); }

std::string call_id_of(FlowNumber flow, const StoredTurn& turn) {
  const std::string id = id_in_member(turn.body, "call_id");
  return id.empty() ? fmt::format("{}-{}", flow, turn.number) : id;
}

}  // namespace troupe::server
