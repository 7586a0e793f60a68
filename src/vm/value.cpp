#include "vm/value.hpp"

#include <algorithm>
#include <array>

#include "vm/collections.hpp"
#include "vm/lists.hpp"

namespace troupe::vm {

Value Value::string(std::string_view text, std::string_view more, Type type) {
  const std::size_t size = text.size() + more.size();
  auto* string = ::new (StringObject::operator new(sizeof(StringObject) + size)) StringObject;
  string->size = static_cast<std::uint32_t>(size);
  std::ranges::copy(more, std::ranges::copy(text, reinterpret_cast<char*>(string + 1)).out);
  return adopt(type, string);
}

void Value::release(const Object* object) {
  if (object->references.fetch_sub(1, std::memory_order_acq_rel) == 1) delete object;
}

bool same(const Value& left, const Value& right) {
  if (left.identical(right)) return true;
  if (left.is_string() && right.is_string()) return left.text() == right.text();
  if (left.type() != right.type()) return false;
  if (left.is(Type::List)) return left.object<ListObject>().same_as(right.object<ListObject>());
  return left.is_collection() && left.object<Collection>().equals(right.object<Collection>(), same);
}

std::string_view type_name(const Value& value) {
  constexpr std::array<std::string_view, 17> names{
      "no value", "null",     "a bool", "an int", "a float",  "a string", "a list",   "a divert target", "a handle",
      "a ref",    "a string", "a tag",  "a list", "an array", "a map",    "a record", "a closure"};
  return names[static_cast<std::size_t>(value.type())];
}

void add_tokens(const Value& value, std::vector<Token>& tokens) {
  if (value.is(Type::Handle)) tokens.push_back(value.token());
  if (value.is_collection()) value.object<Collection>().add_tokens(tokens);
}

}  // namespace troupe::vm
