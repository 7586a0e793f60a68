// What a writer's tools ask about a version: where its lines are, and what faults it has.

#include <algorithm>
#include <atomic>

#include <boost/json.hpp>
#include <fmt/core.h>

#include <troupe/check.hpp>
#include <troupe/json.hpp>

#include "routes/route.hpp"

namespace troupe::server {
namespace {

/// A check takes a core and this much memory from the players, so one runs at a time, and not for long.
constexpr std::size_t check_memory_bytes = std::size_t{256} << 20;
constexpr std::int64_t most_check_seconds = 30;

Task<HttpResponse> list_lines(Exchange& exchange) {
  const VersionPtr version = co_await exchange.context.catalog.version(exchange.path.story, exchange.path.version);
  co_return co_await run_on(exchange.context.background.get_executor(), [&] {
    boost::json::object body;
    boost::json::array& lines = body["lines"].emplace_array();
    for (const SourceEntry& entry : version->story.source_map()) {
      lines.push_back({{"id", entry.id},
                       {"kind", entry.kind == SourceEntry::Kind::Choice ? "choice" : "line"},
                       {"text", entry.text},
                       {"knot", entry.knot},
                       {"file", entry.file},
                       {"line", entry.line}});
    }
    return json_response(body);
  });
}

std::int64_t number_up_to(const Exchange& exchange, std::string_view name, std::int64_t otherwise, std::int64_t most) {
  const std::int64_t number = exchange.number(name, otherwise);
  if (number < 1 || number > most) throw bad_request(fmt::format("'{}' must be from 1 to {}", name, most));
  return number;
}

void read_assertions(const boost::json::array& given, CheckOptions& options) {
  for (const boost::json::value& assertion : given) {
    if (!assertion.is_string()) throw bad_request("'assertions' must have each ink expression as a string");
    options.assertions.emplace_back(assertion.get_string());
  }
}

void read_answers(const boost::json::object& given, const StoryVersion& version, CheckOptions& options) {
  const std::vector<std::string> called = version.story.externals();
  for (const auto& answers : given) {
    const std::string name(answers.key());
    if (std::ranges::count(version.bundle.settings.asyncs, name) == 0 || !answers.value().is_array())
      throw bad_request(fmt::format("'answers' has '{}'; give it an array under the name of each async call", name));
    // A setting may name an external that this version does not call.
    if (std::ranges::count(called, name) == 0) continue;
    std::ranges::transform(answers.value().get_array(), std::back_inserter(options.stubs[name]), value_from_json);
  }
}

CheckOptions check_options(const Exchange& exchange, const StoryVersion& version) {
  CheckOptions options;
  options.time = std::chrono::seconds(number_up_to(exchange, "seconds", 3, most_check_seconds));
  options.memory_bytes = check_memory_bytes;
  options.flows.resize(number_up_to(exchange, "flows", 1, CheckOptions::most_flows));
  if (exchange.has("assertions")) read_assertions(exchange.fields.at("assertions").as_array(), options);
  if (exchange.has("answers")) read_answers(exchange.fields.at("answers").as_object(), version, options);
  // Only the loop's thread may look whether the server is stopping.
  options.progress = [&context = exchange.context, go_on = std::make_shared<std::atomic<bool>>(true)](const auto&) {
    context.loop.post([&context, go_on] { *go_on = !context.stopping; });
    return go_on->load();
  };
  return options;
}

/// Each finding also has the seed of each of its flows, so that a client can play it again.
boost::json::object report_json(const CheckReport& report) {
  boost::json::object body = report.to_json();
  for (auto finding = report.findings.begin(); boost::json::value & json : body.at("findings").as_array()) {
    boost::json::array& seeds = json.as_object()["seeds"].emplace_array();
    for (std::uint32_t flow = 0; flow < report.flows; ++flow) seeds.emplace_back(finding->replay.seed_of(flow));
    ++finding;
  }
  return body;
}

Task<HttpResponse> check_version(Exchange& exchange) {
  Context& context = exchange.context;
  const VersionPtr version = co_await context.catalog.version(exchange.path.story, exchange.path.version);
  const CheckOptions options = check_options(exchange, *version);
  if (exchange.service.checking.held()) throw Refusal(429, "busy", "another check is running; try again after it");
  const Mutex::Lock lock = co_await exchange.service.checking.lock();
  const WorldBuilder<World> plan = version->plan(context.trial_runtime, context.options.limits);
  co_return co_await run_on(context.background.get_executor(),
                            [&] { return json_response(report_json(troupe::check(plan, options))); });
}

}  // namespace

std::vector<Route> source_routes() {
  // clang-format off
  return {
      {"GET", "/v1/stories/{story}/versions/{version}/lines", "list_lines", Access::Admin, list_lines,
       "List a version's lines and choices, each with its place in the source.", "Lines"},
      {"POST", "/v1/stories/{story}/versions/{version}/check", "check_version", Access::Admin, check_version,
       "Search a version for faults, as `troupe check` does. It changes nothing.", "Check",
       {{"seconds", "integer", "The time to search, from 1 to 30. The default is 3."},
        {"flows", "integer", "How many share the world, from 1 to 26. The default is 1."},
        {"assertions", "array", "Ink expressions that must be true after every step."},
        {"answers", "object", "For each async call, an array of the results to try."}}},
  };
  // clang-format on
}

}  // namespace troupe::server
