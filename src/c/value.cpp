#include <boost/json/serialize.hpp>
#include <fmt/core.h>

#include <troupe/detail/bind.hpp>
#include <troupe/json.hpp>

#include "c/arguments.hpp"

using namespace troupe;
using namespace troupe::c;

namespace {

static_assert(std::variant_size_v<Value::Variant> == TROUPE_CLOSURE + 1, "the types of C and C++ differ");

troupe_code assign(const char* function, troupe_value* value, const auto& make) {
  return attempt(function, [&] {
    Value& target = need(value, "value");
    target = Value(make());
  });
}

[[noreturn]] void refuse_type(const Value& value, const char* wanted) {
  refuse(fmt::format("expected {}, found {}", wanted, value.type_name()));
}

/// With ink's own conversions.
template <class T>
T scalar(const troupe_value* value, const char* wanted) {
  const Value& held = need(value, "value");
  if (!held.is<T>() && !held.is<std::int32_t>() && !(std::same_as<T, std::int32_t> && held.is<bool>()))
    refuse_type(held, wanted);
  Value number = held;
  return detail::convert<T>(number);
}

template <class T>
const T& typed(const troupe_value* value, const char* wanted) {
  const Value& held = need(value, "value");
  if (!held.is<T>()) refuse_type(held, wanted);
  return held.as<T>();
}

const Array& items_of(const Value& value) {
  if (const auto* closure = value.get_if<Closure>()) return closure->arguments;
  if (!value.is<Array>()) refuse_type(value, "an array or a closure");
  return value.as<Array>();
}

const std::map<std::string, Value>& fields_of(const Value& value) {
  if (!value.is<Record>()) refuse_type(value, "a map or a record");
  return value.as<Record>().fields;
}

MapKey map_key(const Value& key) {
  if (const auto* number = key.get_if<std::int32_t>()) return *number;
  if (!key.is<std::string>()) refuse_type(key, "an int or a string as the key");
  return key.as<std::string>();
}

const troupe_value* entry_of(const Value& value, const Value& key) {
  const auto look_up = [](const auto& entries, const auto& wanted) {
    const auto found = entries.find(wanted);
    return found != entries.end() ? view<const troupe_value>(found->second) : nullptr;
  };
  if (const auto* map = value.get_if<Map>()) return look_up(*map, map_key(key));
  return look_up(fields_of(value), key.as<std::string>());
}

/// A `Value` shows its parts only as constants, though the host's own may change.
template <class T>
T& changeable(const T& part) {
  return const_cast<T&>(part);
}

}  // namespace

troupe_value* troupe_value_new() { return make_empty<troupe_value>(__func__); }
void troupe_value_free(troupe_value* value) { delete native(value); }

troupe_code troupe_value_set(troupe_value* value, const troupe_value* other) {
  return assign(__func__, value, [&] { return need(other, "other"); });
}

troupe_code troupe_value_set_null(troupe_value* value) {
  return assign(__func__, value, [] { return Null{}; });
}

troupe_code troupe_value_set_bool(troupe_value* value, int truth) {
  return assign(__func__, value, [&] { return truth != 0; });
}

troupe_code troupe_value_set_int(troupe_value* value, int32_t number) {
  return assign(__func__, value, [&] { return number; });
}

troupe_code troupe_value_set_float(troupe_value* value, float number) {
  return assign(__func__, value, [&] { return number; });
}

troupe_code troupe_value_set_string(troupe_value* value, const char* text, size_t size) {
  return assign(__func__, value, [&] { return text_in(text, size, "text"); });
}

troupe_code troupe_value_set_list(troupe_value* value, const char* const* items, size_t count) {
  return assign(__func__, value, [&] {
    List list;
    if (count != 0) need(items, "items");
    for (std::size_t index = 0; index < count; ++index) list.items.emplace_back(text_in(items[index], "items[]"));
    return list;
  });
}

troupe_code troupe_value_set_divert(troupe_value* value, const char* path) {
  return assign(__func__, value, [&] { return DivertTarget{std::string(text_in(path, "path"))}; });
}

troupe_code troupe_value_set_handle(troupe_value* value, const char* kind, uint64_t id) {
  return assign(__func__, value, [&] { return Handle(text_in(kind, "kind"), id); });
}

troupe_code troupe_value_set_array(troupe_value* value) {
  return assign(__func__, value, [] { return Array{}; });
}

troupe_code troupe_value_set_map(troupe_value* value) {
  return assign(__func__, value, [] { return Map{}; });
}

troupe_code troupe_value_set_record(troupe_value* value, const char* type) {
  return assign(__func__, value, [&] { return Record{std::string(text_in(type, "type")), {}}; });
}

troupe_code troupe_value_set_closure(troupe_value* value, const char* function) {
  return assign(__func__, value, [&] { return Closure{std::string(text_in(function, "function")), {}}; });
}

troupe_code troupe_value_set_json(troupe_value* value, const char* json, size_t size) {
  return assign(__func__, value, [&] { return value_from_json(parse_json(text_in(json, size, "json"))); });
}

troupe_code troupe_value_append(troupe_value* value, const troupe_value* item) {
  return attempt(__func__, [&] {
    Value copy = need(item, "item");  // It may be the value itself, or a part of it.
    changeable(items_of(need(value, "value"))).push_back(std::move(copy));
  });
}

troupe_code troupe_value_put(troupe_value* value, const troupe_value* key, const troupe_value* item) {
  return attempt(__func__, [&] {
    const Value& whole = need(value, "value");
    const Value& name = need(key, "key");
    Value copy = need(item, "item");
    if (const auto* map = whole.get_if<Map>()) {
      changeable(*map).insert_or_assign(map_key(name), std::move(copy));
    } else {
      changeable(fields_of(whole)).insert_or_assign(name.as<std::string>(), std::move(copy));
    }
  });
}

troupe_type troupe_value_type(const troupe_value* value) {
  return inspect(__func__, [&] { return static_cast<troupe_type>(need(value, "value").variant().index()); });
}

int troupe_value_bool(const troupe_value* value) {
  return inspect(__func__, [&] { return scalar<bool>(value, "a bool"); });
}

int32_t troupe_value_int(const troupe_value* value) {
  return inspect(__func__, [&] { return scalar<std::int32_t>(value, "an int"); });
}

float troupe_value_float(const troupe_value* value) {
  return inspect(__func__, [&] { return scalar<float>(value, "a float"); });
}

const char* troupe_value_string(const troupe_value* value, size_t* size) {
  return inspect_text(__func__, size, [&]() -> auto& { return typed<std::string>(value, "a string"); });
}

const char* troupe_value_name(const troupe_value* value, size_t* size) {
  return inspect_text(__func__, size, [&]() -> std::string_view {
    const Value& held = need(value, "value");
    if (const auto* divert = held.get_if<DivertTarget>()) return divert->path;
    if (const auto* handle = held.get_if<Handle>()) return handle->kind();
    if (const auto* record = held.get_if<Record>()) return record->type;
    return typed<Closure>(value, "a divert target, a handle, a record or a closure").function;
  });
}

uint64_t troupe_value_handle_id(const troupe_value* value) {
  return inspect(__func__, [&] { return typed<Handle>(value, "a handle").id(); });
}

size_t troupe_value_count(const troupe_value* value) {
  return inspect(__func__, [&] {
    const Value& held = need(value, "value");
    if (const auto* list = held.get_if<List>()) return list->items.size();
    if (const auto* array = held.get_if<Array>()) return array->size();
    if (const auto* map = held.get_if<Map>()) return map->size();
    if (const auto* record = held.get_if<Record>()) return record->fields.size();
    return typed<Closure>(value, "a list, an array, a map, a record or a closure").arguments.size();
  });
}

const char* troupe_value_list_item(const troupe_value* value, size_t index, size_t* size) {
  return inspect_text(__func__, size,
                      [&]() -> auto& { return element(typed<List>(value, "a list").items, index, "item"); });
}

const troupe_value* troupe_value_item(const troupe_value* value, size_t index) {
  return inspect(__func__,
                 [&] { return view<const troupe_value>(element(items_of(need(value, "value")), index, "item")); });
}

const troupe_value* troupe_value_find(const troupe_value* value, const troupe_value* key) {
  return inspect(__func__, [&] { return entry_of(need(value, "value"), need(key, "key")); });
}

const troupe_value* troupe_value_field(const troupe_value* value, const char* name) {
  return inspect(__func__, [&] { return entry_of(need(value, "value"), text_in(name, "name")); });
}

int troupe_value_equal(const troupe_value* left, const troupe_value* right) {
  return inspect(__func__, [&] { return need(left, "left") == need(right, "right"); });
}

troupe_code troupe_value_keys(const troupe_value* value, troupe_value* keys) {
  return attempt(__func__, [&] {
    const Value& held = need(value, "value");
    Array all;
    if (const auto* map = held.get_if<Map>()) {
      for (const auto& entry : *map) all.push_back(std::visit([](const auto& key) { return Value(key); }, entry.first));
    } else {
      for (const auto& field : fields_of(held)) all.emplace_back(field.first);
    }
    need(keys, "keys") = std::move(all);
  });
}

troupe_code troupe_value_to_string(const troupe_value* value, troupe_value* text) {
  return attempt(__func__, [&] { need(text, "text") = to_string(need(value, "value")); });
}

troupe_code troupe_value_to_json(const troupe_value* value, troupe_value* text) {
  return attempt(__func__, [&] { need(text, "text") = boost::json::serialize(to_json(need(value, "value"))); });
}
