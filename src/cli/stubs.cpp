#include "stubs.hpp"

#include <boost/json/parse.hpp>
#include <fmt/core.h>

#include <troupe/json.hpp>

namespace troupe::cli {

Stubs parse_stubs(const std::vector<std::string>& arguments) {
  Stubs stubs;
  for (const std::string& argument : arguments) {
    const std::size_t equals = argument.find('=');
    if (equals == 0 || equals == argument.npos)
      throw Error(ErrorCode::InvalidArgument, fmt::format("expected NAME=VALUE, found '{}'", argument));
    const std::string text = argument.substr(equals + 1);
    boost::json::error_code not_json;
    const boost::json::value json = boost::json::parse(text, not_json);
    stubs[argument.substr(0, equals)] = not_json ? Value(text) : value_from_json(json);
  }
  return stubs;
}

std::vector<ExternalInfo> unserved_externals(const Story& story, const Stubs& stubs) {
  for (const auto& stub : stubs) static_cast<void>(story.external(stub.first));
  std::vector<ExternalInfo> unserved;
  for (const std::string& name : story.externals()) {
    if (stubs.contains(name) || name == "timer_start" || name == "timer_left") continue;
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
