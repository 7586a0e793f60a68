#include "vm/value.hpp"

#include <algorithm>
#include <array>

#include "story/builtins.hpp"
#include "vm/collections.hpp"
#include "vm/lists.hpp"

namespace troupe::vm {

Value Value::string(std::string_view text, std::string_view more, Type type, std::size_t spare) {
  const std::size_t size = text.size() + more.size();
  auto* string = ::new (StringObject::operator new(sizeof(StringObject) + size + spare)) StringObject;
  string->claimed.store(static_cast<std::uint32_t>(size), std::memory_order_relaxed);
  string->capacity = static_cast<std::uint32_t>(std::min<std::size_t>(size + spare, UINT32_MAX));
  string->count_as(sizeof(StringObject) + size + spare);
  std::ranges::copy(more, std::ranges::copy(text, string->bytes()).out);
  return {type, static_cast<std::uint32_t>(size), std::bit_cast<std::uint64_t>(static_cast<const Object*>(string))};
}

Value Value::noted_string(std::string_view text, std::string_view notes) {
  Value made = string(text, notes);
  const auto size = static_cast<std::uint32_t>(text.size());
  const_cast<StringObject&>(made.object<StringObject>()).capacity = size;
  made.head_ = 0;
  return {Type::String, size, made.body_};
}

std::string_view Value::notes() const {
  if (!is(Type::String)) return {};
  const auto& string = object<StringObject>();
  const std::uint32_t end = string.claimed.load(std::memory_order_relaxed);
  return end > string.capacity ? std::string_view(string.bytes() + string.capacity, end - string.capacity) : "";
}

Value Value::appended(std::string_view more) const {
  if (more.empty() && notes().empty()) return *this;
  if (!is(Type::String)) return string(text(), more);
  const auto& shared = object<StringObject>();
  std::uint32_t end = part();
  const auto size = static_cast<std::uint32_t>(end + more.size());
  if (size > shared.capacity || !shared.claimed.compare_exchange_strong(end, size, std::memory_order_relaxed)) {
    return string(text(), more, Type::String, size / 2);
  }
  std::ranges::copy(more, shared.bytes() + end);
  shared.references.fetch_add(1, std::memory_order_relaxed);
  return {Type::String, size, body_};
}

void Value::set_builder(std::uint64_t builder) const {
  object<StringObject>().builder.store(builder, std::memory_order_relaxed);
}

bool Value::is_latest_of(std::uint64_t builder) const {
  return is(Type::String) && object<StringObject>().builder.load(std::memory_order_relaxed) == builder &&
         object<StringObject>().claimed.load(std::memory_order_relaxed) == part();
}

[[TROUPE_NOINLINE]] void Value::release(const Object* object) {
  if (object->references.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
  heap_balance -= object->heap_bytes();
  delete object;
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
