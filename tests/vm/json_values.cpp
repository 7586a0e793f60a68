#include <limits>

#include <boost/json/parse.hpp>

#include <troupe/json.hpp>

#include "vm/support.hpp"

namespace troupe::test {

TEST_CASE("each value has a JSON form, and comes back from it") {
  const std::vector<std::pair<Value, std::string>> forms{
      {Null{}, "null"},
      {Array{true, -3, "a\n"}, R"([true, -3, "a\n"])"},
      {0.5, "0.5"},
      {-std::numeric_limits<float>::infinity(), R"({"$float": "-inf"})"},
      {Map{{"a", Map{}}}, R"({"a": {}})"},
      {Map{{1, 2}, {"b", 3}}, R"({"$map": [[1, 2], ["b", 3]]})"},
      {Map{{"$list", 1}}, R"({"$map": [["$list", 1]]})"},
      {List{{"tools.axe"}}, R"({"$list": ["tools.axe"]})"},
      {List{{}, {"tools"}}, R"({"$list": [], "origins": ["tools"]})"},
      {DivertTarget{"a.b"}, R"({"$divert": "a.b"})"},
      {Handle("Timer", 42), R"({"$handle": "Timer", "id": 42})"},
      {Record{"Npc", {{"age", 3}}}, R"({"$record": "Npc", "fields": {"age": 3}})"},
      {Closure{"f", {1}}, R"({"$closure": "f", "arguments": [1]})"},
  };
  for (const auto& [value, text] : forms) {
    INFO(text);
    CHECK((to_json(value) == boost::json::parse(text)));
    CHECK(value_from_json(boost::json::parse(text)) == value);
  }
  CHECK(to_json(Value(0.1)).as_double() == 0.1);
}

TEST_CASE("JSON that is no ink value is refused") {
  for (const char* text : {"2147483648", "1e39", R"({"$lst": []})", R"({"$list": [1]})", R"({"$handle": "Timer"})",
                           R"({"$map": [[1]]})", R"({"$map": [[1.5, 1]]})", R"([{"$float": "much"}])"}) {
    INFO(text);
    CHECK_THAT(error_of([&] { value_from_json(boost::json::parse(text)); }), StartsWith("invalid_argument"));
  }
}

TEST_CASE("a turn's events put its cues among its lines, and its stop last") {
  const Turn turn{.status = Status::Waiting,
                  .lines = {{"One.", {"tag"}}, {"Two."}},
                  .cues = {{"ring", {2}, 1}, {"fade", {}, 2}},
                  .call = AsyncCall{"ask", {"name"}},
                  .warnings = {"careful"}};
  CHECK((to_events(turn) == boost::json::parse(R"([
    {"line": "One.", "tags": ["tag"]}, {"cue": "ring", "arguments": [2]}, {"line": "Two.", "tags": []},
    {"cue": "fade", "arguments": []}, {"warning": "careful"}, {"call": "ask", "arguments": ["name"]}])")));
}

}  // namespace troupe::test
