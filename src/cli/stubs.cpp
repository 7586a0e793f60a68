#include "stubs.hpp"

#include <algorithm>
#include <utility>

#include <boost/json/parse.hpp>
#include <fmt/core.h>

#include <troupe/json.hpp>

namespace troupe::cli {

namespace {

/// The name, and the text after it.
std::pair<std::string, std::string> split_stub(const std::string& argument) {
  const std::size_t equals = argument.find('=');
  if (equals == 0 || equals == argument.npos)
    throw Error(ErrorCode::InvalidArgument, fmt::format("expected NAME=VALUE, found '{}'", argument));
  return {argument.substr(0, equals), argument.substr(equals + 1)};
}

Value stub_value(const std::string& text) {
  boost::json::error_code not_json;
  const boost::json::value json = boost::json::parse(text, not_json);
  return not_json ? Value(text) : value_from_json(json);
}

}  // namespace

Stubs parse_stubs(const std::vector<std::string>& arguments) {
  Stubs stubs;
  for (const std::string& argument : arguments) {
    const auto [name, text] = split_stub(argument);
    stubs[name] = stub_value(text);
  }
  return stubs;
}

std::map<std::string, std::vector<Value>> parse_stub_lists(const std::vector<std::string>& arguments) {
  std::map<std::string, std::vector<Value>> stubs;
  for (const std::string& argument : arguments) {
    const auto [name, text] = split_stub(argument);
    std::vector<Value>& values = stubs[name];
    boost::json::error_code not_json;
    if (const boost::json::value list = boost::json::parse('[' + text + ']', not_json);
        !not_json && !list.get_array().empty()) {
      for (const boost::json::value& value : list.get_array()) values.push_back(value_from_json(value));
      continue;
    }
    for (std::size_t at = 0, end = 0; at <= text.size(); at = end + 1) {
      end = std::min(text.find(',', at), text.size());
      values.push_back(stub_value(text.substr(at, end - at)));
    }
  }
  return stubs;
}

bool is_timers(std::string_view external) { return external == "timer_start" || external == "timer_left"; }

std::vector<ExternalInfo> unserved_externals(const Story& story, const Stubs& stubs) {
  for (const auto& stub : stubs) static_cast<void>(story.external(stub.first));
  std::vector<ExternalInfo> unserved;
  for (const std::string& name : story.externals()) {
    if (stubs.contains(name) || is_timers(name)) continue;
    if (ExternalInfo external = story.external(name); !external.has_fallback) unserved.push_back(std::move(external));
  }
  return unserved;
}

void ask_for_stub(const ExternalInfo& external) {
  throw Error(ErrorCode::BadBinding,
              fmt::format("it has no ink fallback, and the story uses its result at {}; give --stub {}=VALUE",
                          external.result_used_at, external.name));
}

}  // namespace troupe::cli
