#include "vm/standard_externals.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include <fmt/core.h>

#include "vm/collections.hpp"
#include "vm/cost.hpp"
#include "vm/sizes.hpp"

namespace troupe::vm {
namespace {

struct Standard {
  Link link;
  std::string_view name;
  std::uint32_t arguments;
};

// include/troupe/troupe.ink declares these.
constexpr std::array<Standard, 14> standards{{
    {Link::MakeNull, "troupe_null", 0},
    {Link::MakeArray, "troupe_array", 0},
    {Link::MakeMap, "troupe_map", 0},
    {Link::MakeRecord, "troupe_record", 1},
    {Link::Get, "troupe_get", 2},
    {Link::Has, "troupe_has", 2},
    {Link::Set, "troupe_set", 3},
    {Link::Push, "troupe_push", 2},
    {Link::Remove, "troupe_remove", 2},
    {Link::Length, "troupe_length", 1},
    {Link::Keys, "troupe_keys", 1},
    {Link::Bind, "troupe_bind", 2},
    {Link::Call, "troupe_call", 1},
    {Link::Sleep, "troupe_sleep", 1},
}};

/// One call whose first argument is a collection.
class CollectionCall {
public:
  CollectionCall(Link link, const Value& subject, const Limits& limits) : link_(link), limits_(limits) {
    const bool zero = subject.identical(Value::integer(0));
    if (link == Link::Bind ? subject.is(Type::Closure) : subject.is_collection() && !subject.is(Type::Closure)) {
      type_ = subject.type();
      head_ = subject.object<Collection>().head;
      entries_ = subject.object<Collection>().entries;
    } else if (link == Link::Bind) {
      if (!subject.is(Type::Target)) wrong("a closure or a function such as '-> name'", subject);
      type_ = Type::Closure;
      head_ = subject;
    } else {
      if (!zero) wrong("an array, a map, a record or 0", subject);
      type_ = link == Link::Push ? Type::Array : Type::Map;
    }
  }

  Value operator()(std::span<const Value> rest) const {
    if (link_ == Link::Length) return Value::integer(static_cast<std::int32_t>(entries_.size()));
    if (link_ == Link::Keys) return keys();
    if (link_ == Link::Push || link_ == Link::Bind) {
      if (type_ == Type::Map || type_ == Type::Record) fail("adds to an array; use troupe_set with a key");
      return with(entries_.inserted(entries_.size(), {{}, member(rest[0])}));
    }
    const auto [index, found] = locate(rest[0]);
    if (link_ == Link::Has) return Value::boolean(found);
    if (link_ == Link::Get) return found ? entries_[index].value : Value::null();
    if (link_ == Link::Remove) return with(found ? entries_.erased(index) : entries_);
    if (index > entries_.size())
      fail(fmt::format("was given index {} of an array of {}", rest[0].as_int(), entries_.size()));
    const Entries::Entry entry{type_ == Type::Array ? Value{} : rest[0], member(rest[1])};
    return with(found ? entries_.replaced(index, entry) : entries_.inserted(index, entry));
  }

private:
  [[noreturn]] void fail(std::string_view problem, bool ran_away = false) const {
    throw Fault{fmt::format("{} {}", std::ranges::find(standards, link_, &Standard::link)->name, problem), ran_away};
  }

  [[noreturn]] void wrong(std::string_view wanted, const Value& found) const {
    fail(fmt::format("takes {}, and was given {}", wanted, type_name(found)));
  }

  static Value member(const Value& value) {
    return value.is(Type::Void) || value.is(Type::Ref) ? Value::null() : value;
  }

  [[nodiscard]] std::pair<std::uint32_t, bool> locate(const Value& key) const {
    if (type_ == Type::Array) {
      if (!key.is(Type::Int)) wrong("an int as an array's index", key);
      const auto index = static_cast<std::uint32_t>(key.as_int());
      return {index, index < entries_.size()};
    }
    if (type_ == Type::Record && !key.is_string()) wrong("a string as a field's name", key);
    if (!key.is_string() && !key.is(Type::Int)) wrong("an int or a string as a key", key);
    return entries_.locate(key);
  }

  [[nodiscard]] Value keys() const {
    std::vector<Entries::Entry> all;
    entries_.for_each([&](const Entries::Entry& entry) {
      all.push_back({{}, type_ == Type::Array ? Value::integer(static_cast<std::int32_t>(all.size())) : entry.key});
    });
    return make_collection(Type::Array, Entries(all));
  }

  [[nodiscard]] Value with(Entries entries) const {
    if (entries.weight() > limits_.collection_items) {
      fail(fmt::format("would make a collection of more than {} values; raise Limits::collection_items",
                       limits_.collection_items),
           true);
    }
    if (entries.depth() >= limits_.collection_depth) {
      fail(fmt::format("would nest collections more than {} deep; raise Limits::collection_depth",
                       limits_.collection_depth),
           true);
    }
    if (link_ != Link::Remove && unshared_size(entries) > limits_.memory_bytes)
      fail(fmt::format("would make a collection of more than {} bytes; raise Limits::memory_bytes",
                       limits_.memory_bytes),
           true);
    return make_collection(type_, std::move(entries), head_);
  }

  Link link_;
  const Limits& limits_;
  Type type_;
  Value head_;
  Entries entries_;
};

}  // namespace

std::optional<Link> standard_link(const story::External& external) {
  const auto* found = std::ranges::find(standards, external.name, &Standard::name);
  if (found == standards.end() || found->arguments != external.arguments) return std::nullopt;
  return found->link;
}

std::uint64_t cost_of_standard(Link link, std::span<const Value> arguments) {
  if (arguments.empty() || !arguments[0].is_collection()) return 2 * cost::allocation;
  const std::uint64_t size = arguments[0].object<Collection>().entries.size();
  if (link == Link::Keys) return (size + 1) * cost::allocation;
  if (link == Link::Length) return cost::operation;
  // Each level of the tree compares a key, and an edit makes a node there.
  const bool keyed = link != Link::Push && link != Link::Bind && arguments[1].is_string();
  const std::uint64_t each_level = (keyed ? cost::of_bytes(arguments[1].text().size()) + 4 : 0) +
                                   (link == Link::Get || link == Link::Has ? 2 : cost::allocation / 2);
  return (std::bit_width(size) + std::uint64_t{2}) * each_level + cost::operation;
}

Value apply_standard(Link link, std::span<const Value> arguments, const Limits& limits) {
  switch (link) {
  case Link::MakeNull: return Value::null();
  case Link::MakeArray: return make_collection(Type::Array, {});
  case Link::MakeMap: return make_collection(Type::Map, {});
  case Link::MakeRecord:
    if (!arguments[0].is_string())
      throw Fault{fmt::format("troupe_record takes a type's name, and was given {}", type_name(arguments[0]))};
    return make_collection(Type::Record, {}, arguments[0]);
  default: return CollectionCall(link, arguments[0], limits)(arguments.subspan(1));
  }
}

}  // namespace troupe::vm
