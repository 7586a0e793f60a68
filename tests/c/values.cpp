#include <array>

#include "game.hpp"

namespace c_api {

TEST_CASE("each type of value is written and read") {
  const Value value;
  CHECK(troupe_value_type(value) == TROUPE_NULL);
  const auto after = [&](troupe_code code, troupe_type type) {
    must(code);
    CHECK(troupe_value_type(value) == type);
    return json_of(value);
  };

  CHECK(after(troupe_value_set_bool(value, 5), TROUPE_BOOL) == "true");
  CHECK(troupe_value_int(value) == 1);
  CHECK(after(troupe_value_set_int(value, -7), TROUPE_INT) == "-7");
  CHECK(troupe_value_float(value) == -7.0F);
  CHECK(troupe_value_bool(value) == 1);
  after(troupe_value_set_float(value, 0.5F), TROUPE_FLOAT);
  CHECK(troupe_value_float(value) == 0.5F);

  std::size_t size = 0;
  CHECK(after(troupe_value_set_string(value, "a\0é!", 4), TROUPE_STRING) == R"("a\u0000é")");
  CHECK(troupe_value_string(value, &size)[4] == '\0');
  CHECK(size == 4);

  const std::array items{"Pack.rope", "Pack.lamp"};
  CHECK(after(troupe_value_set_list(value, items.data(), 2), TROUPE_LIST) == R"({"$list":["Pack.rope","Pack.lamp"]})");
  CHECK(troupe_value_count(value) == 2);
  CHECK(troupe_value_list_item(value, 1, nullptr) == std::string("Pack.lamp"));
  CHECK(after(troupe_value_to_string(value, value), TROUPE_STRING) == R"("rope, lamp")");

  CHECK(after(troupe_value_set_divert(value, "inn.bar"), TROUPE_DIVERT) == R"({"$divert":"inn.bar"})");
  CHECK(troupe_value_name(value, nullptr) == std::string("inn.bar"));
  CHECK(after(troupe_value_set_handle(value, "Npc", 42), TROUPE_HANDLE) == R"({"$handle":"Npc","id":42})");
  CHECK(troupe_value_name(value, nullptr) == std::string("Npc"));
  CHECK(troupe_value_handle_id(value) == 42);

  must(troupe_value_set_closure(value, "greet"));
  CHECK(after(troupe_value_append(value, json("1")), TROUPE_CLOSURE) == R"({"$closure":"greet","arguments":[1]})");
  must(troupe_value_set_record(value, "Npc"));
  CHECK(after(troupe_value_put(value, json(R"("hp")"), json("3")), TROUPE_RECORD) ==
        R"({"$record":"Npc","fields":{"hp":3}})");
  CHECK(troupe_value_int(troupe_value_field(value, "hp")) == 3);
  CHECK(after(troupe_value_keys(value, value), TROUPE_ARRAY) == R"(["hp"])");
  CHECK(after(troupe_value_set_null(value), TROUPE_NULL) == "null");
}

TEST_CASE("a collection can be given itself, or a part of itself") {
  const Value array;
  must(troupe_value_set_array(array));
  must(troupe_value_append(array, json(R"("a long string, which is on the heap")")));
  must(troupe_value_append(array, troupe_value_item(array, 0)));
  must(troupe_value_append(array, array));
  must(troupe_value_set(array, troupe_value_item(array, 2)));
  CHECK(troupe_value_count(array) == 2);
  CHECK(troupe_value_equal(troupe_value_item(array, 0), troupe_value_item(array, 1)));

  const Value map;
  must(troupe_value_set_map(map));
  must(troupe_value_put(map, json("2"), json("true")));
  must(troupe_value_put(map, json(R"("self")"), map));
  CHECK(json_of(troupe_value_field(map, "self")) == R"({"$map":[[2,true]]})");
  CHECK(troupe_value_bool(troupe_value_find(map, json("2"))));
  troupe_error_clear();
  CHECK(troupe_value_field(map, "other") == nullptr);
  CHECK(troupe_error_code() == TROUPE_OK);
  must(troupe_value_keys(map, map));
  CHECK(json_of(map) == R"([2,"self"])");
}

TEST_CASE("a value of the wrong type is refused") {
  const Value value = json("1.5");
  CHECK(troupe_value_int(value) == 0);
  CHECK(troupe_error_message() == std::string("troupe_value_int: expected an int, found a float"));
  CHECK(troupe_value_string(value, nullptr) == nullptr);
  CHECK_THAT(outcome(troupe_value_append(value, value)), Contains("expected an array or a closure"));
  CHECK_THAT(outcome(troupe_value_put(json("{}"), value, value)), Contains("an int or a string as the key"));
  CHECK(troupe_value_set_json(value, "[1,", TROUPE_TO_NUL) == TROUPE_INVALID_ARGUMENT);
  CHECK(troupe_value_set_string(value, "a", TROUPE_TO_NUL - 1) == TROUPE_INVALID_ARGUMENT);
  CHECK(troupe_value_float(value) == 1.5F);
}

}  // namespace c_api
