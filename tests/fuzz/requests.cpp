// The server's routes, with no sockets. Each line of the input is a route's operation, a space, and its body or query.

#include <cstdlib>
#include <random>

#include <boost/algorithm/string.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/use_future.hpp>
#include <boost/json.hpp>
#include <fmt/format.h>

#include <troupe/json.hpp>

#include "routes/fields.hpp"
#include "routes/router.hpp"
#include "support.hpp"

namespace {

using namespace troupe;
using namespace troupe::server;

constexpr std::size_t most_requests = 8;

template <class T>
T finish(Loop& loop, Task<T> task) {
  auto result = asio::co_spawn(loop.executor(), std::move(task), asio::use_future);
  loop.run();
  return result.get();
}

struct TemporaryFolder {
  TemporaryFolder() { create_directory(path); }
  ~TemporaryFolder() { remove_all(path); }

  std::filesystem::path path =
      std::filesystem::temp_directory_path() / fmt::format("troupe-fuzz-{}", std::random_device()());
};

class Rig {
public:
  Rig() {
    finish(loop_, service_.start());
    send("create_flow", "{}");
    std::string save;
    for (const char* knot : {"forge", "nap", "shop"}) {
      send("jump", fmt::format(R"({{"knot":"{}"}})", knot));
      save = send("export_flow", "").body;
      examples.push_back(fmt::format(R"(import_flow {{"save":{},"recover_at":"shop"}})", save));
    }
    send("delete_world", "");
    examples.push_back(R"(import_world {"save":{"troupe_world":1,"open":false,"entries":[],)"
                       R"("handles":[{"$handle":"Timer","id":1,"recipe":{"due":5}}],)"
                       R"("flows":[{"flow":1,"key":"a","turn":1,"save":)" +
                       save + "}]}}");
  }

  /// In a world of its own, which then leaves memory and comes back.
  void play(std::string_view input) {
    send("create_flow", "{}");
    for (std::size_t count = 0; count < most_requests && !input.empty(); ++count) {
      std::string_view line = take_until(input, '\n');
      const std::string_view operation = take_until(line, ' ');
      send(operation, line);
    }
    finish(loop_, service_.mover.settle_all());
    finish(loop_, service_.waker.wake_due());
    const bool existed = send("read_flow", "").status == 200;
    loop_.post([&] { service_.worlds.evict_idle(); });
    loop_.run();
    const HttpResponse again = send("read_flow", "");
    if (existed && again.status != 200) fail(again);
    send("delete_world", "");
    send("swap_story", R"({"force":true})");
  }

  /// Lines that work, for the mutator to start from.
  std::vector<std::string> examples{
      R"(create_flow {"key":"ann","knot":"sell","arguments":[2.5],"variables":{"bag":{"$list":["Wares.rope"]}},"seed":4})",
      R"(choose {"turn":1,"choice":1})",
      R"(choose {"turn":2,"choice":2})",
      R"(jump {"knot":"sell","arguments":[{"$map":[[1,"one"]]}],"turn":1})",
      R"(jump {"knot":"forge"})",
      R"(resolve {"turn":2,"result":{"$mint":"Sword","recipe":{"edge":[9,null]}}})",
      R"(resolve {"turn":2,"error":"no iron"})",
      R"(call_function {"function":"echo","arguments":[{"$record":"Npc","fields":{"at":{"$divert":"shop"}}}]})",
      R"(call_function {"function":"echo","arguments":[{"$closure":"echo","arguments":[{"$float":"nan"}]}]})",
      R"(set_variables {"variables":{"bag":[{"$mint":"Sword","recipe":1},true],"gold":{"$handle":"Timer","id":1}}})",
      R"(set_globals {"variables":{"gold":{"a":{"$mint":"Sword","recipe":"x"}},"open":true}})",
      R"(swap_story {"dry_run":true,"source":"VAR gold = 1\n== shop\n+ [Go] -> END"})",
      R"(swap_story {"force":true})",
      R"(upload_version {"files":{"a.ink":"INCLUDE b.ink","b.ink":"+ [Go] -> END"},"main":"a.ink","scope":"shared"})",
      R"(interrupt {"knot":"sell","arguments":[1]})",
      R"(call_on_world {"function":"echo","arguments":[1]})",
      R"(create_world {"variables":{"gold":{"$mint":"Sword","recipe":1}},"open":true})",
      R"(revoke_tokens {"token":"a"})",
      "roll_back {}",
      "delete_world",
      "read_transcript after=1",
      "list_calls",
      "list_flows after=0&limit=5&status=ended",
      "list_handles limit=1",
      "list_worlds after=a",
      "read_variables",
      "read_globals",
      "export_flow",
      "delete_flow"};

private:
  /// Any answer will do that is JSON and does not blame the server.
  HttpResponse send(std::string_view operation, std::string_view text) {
    const auto route = std::ranges::find(routes(), operation, &Route::operation);
    if (route == routes().end()) return {};
    HttpRequest request{.method = std::string(route->method), .authorization = "Bearer " + options_.admin_token};
    const std::string path = fmt::format(fmt::runtime(route->path), fmt::arg("world", "w"), fmt::arg("flow", flow_),
                                         fmt::arg("story", "default"), fmt::arg("version", 1), fmt::arg("handle", 1),
                                         fmt::arg("folder", "common"), fmt::arg("file", "api.js"));
    for (std::string_view rest = std::string_view(path).substr(1); !rest.empty();)
      request.path.emplace_back(take_until(rest, '/'));
    // The transport lets no other bytes into a query.
    while (route->method == "GET" && !text.empty() && boost::all(text, boost::is_print())) {
      std::string_view value = take_until(text, '&');
      const std::string_view name = take_until(value, '=');
      request.query.emplace_back(name, value);
    }
    request.body = text;
    HttpResponse response = finish(loop_, router_.handle(request));
    if (response.status >= 500) fail(response);
    if (response.content_type != "application/json" || response.body.empty()) return response;
    const boost::json::value answer = parse_json(response.body);
    if (response.status == 201 && operation == "create_flow") flow_ = answer.at("flow").as_int64();
    return response;
  }

  [[noreturn]] static void fail(const HttpResponse& response) {
    fmt::print(stderr, "{} {}\n", response.status, response.body);
    std::abort();
  }

  TemporaryFolder folder_;
  Options options_{.story = TROUPE_TESTS_DIR "/server/stories/smithy.ink",
                   .database = folder_.path / "troupe.db",
                   .threads = 1,
                   .cues = {"clang"},
                   .asyncs = {"order"},
                   .kinds = {"Sword"},
                   .admin_token = "admin",
                   .idle_seconds = 0,
                   .history_hours = 0};
  Loop loop_;
  Service service_{loop_, options_};
  Router router_{service_};
  FlowNumber flow_ = 0;
};

Rig& rig() {
  static Rig one;
  return one;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  rig().play(fuzz::as_text(data, size));
  return 0;
}

/// Adds an example, or drops or changes one line.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room, unsigned seed) {
  std::vector<std::string> lines;
  boost::split(lines, fuzz::as_text(data, size), boost::is_any_of("\n"));
  std::minstd_rand random(seed);
  const auto line = lines.begin() + static_cast<std::ptrdiff_t>(random() % lines.size());
  const auto way = random() % 8;
  if (way == 0 || line->empty()) {
    lines.insert(line, rig().examples[random() % rig().examples.size()]);
  } else if (way == 1) {
    lines.erase(line);
  } else {
    const std::size_t length = line->size();
    const std::size_t body = line->find(' ') + 1;
    line->resize(room);
    line->resize(fuzz::mutate_json(reinterpret_cast<std::uint8_t*>(line->data()), length, room, random(), body));
  }
  const std::string joined = boost::join(lines, "\n").substr(0, room);
  return std::ranges::copy(joined, data).out - data;
}
