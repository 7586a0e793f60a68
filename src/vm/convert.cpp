#include "vm/convert.hpp"

#include <boost/unordered/unordered_flat_set.hpp>
#include <fmt/core.h>

#include "vm/collections.hpp"

namespace troupe::vm {
namespace {

List list_to_host(const Script& script, const Value& list) {
  const story::ListTable& table = script.program.lists;
  List named;
  for (const ItemId item : script.lists.sorted(list)) named.items.push_back(table.full_name(item));
  if (!named.items.empty()) return named;
  for (const ListId origin : script.lists.origins(list)) named.origins.emplace_back(table.list(origin).name);
  return named;
}

troupe::Value collection_to_host(const Script& script, const Value& value, Holder* holder) {
  const auto& collection = value.object<Collection>();
  Array array;
  Map map;
  Record record;
  collection.entries.for_each([&](const Entries::Entry& entry) {
    troupe::Value member = to_host(script, entry.value, holder);
    if (value.is(Type::Record)) {
      record.fields.emplace_hint(record.fields.end(), entry.key.text(), std::move(member));
    } else if (value.is(Type::Map)) {
      map.emplace_hint(map.end(), entry.key.is_string() ? MapKey(std::string(entry.key.text())) : entry.key.as_int(),
                       std::move(member));
    } else {
      array.push_back(std::move(member));
    }
  });
  if (value.is(Type::Array)) return array;
  if (value.is(Type::Map)) return map;
  if (value.is(Type::Closure))
    return Closure{script.program.layout.path(collection.head.container()), std::move(array)};
  record.type = collection.head.text();
  return record;
}

class Importer {
public:
  Importer(const Script& script, const Limits& limits) : script_(script), limits_(limits) {}

  Value operator()(const troupe::Value& value) { return std::visit(*this, value.variant()); }
  Value operator()(const MapKey& key) { return std::visit(*this, key); }
  Value operator()(Null /*null*/) { return Value::null(); }
  Value operator()(bool value) { return Value::boolean(value); }
  Value operator()(std::int32_t value) { return Value::integer(value); }
  Value operator()(float value) { return Value::real(value); }
  Value operator()(const Handle& handle) { return Value::handle(detail::HandleAccess::token(handle)); }
  Value operator()(const DivertTarget& target) { return Value::target(container(target.path)); }

  Value operator()(const std::string& text) {
    check(text.size(), limits_.string_bytes, "string_bytes");
    return Value::string(text);
  }

  Value operator()(const List& list) {
    const story::ListTable& table = script_.program.lists;
    Items items;
    Origins origins;
    boost::unordered_flat_set<ItemId> seen;
    for (const std::string& name : list.items) {
      const ItemId item = known(table.find_item(name), "list item", name);
      if (seen.insert(item).second) items.push_back(item);
    }
    for (const std::string& name : list.origins) origins.push_back(known(table.find_list(name), "LIST", name));
    return script_.lists.make(items, origins);
  }

  Value operator()(const Array& array) { return make_collection(Type::Array, entries(array)); }
  Value operator()(const Map& map) { return make_collection(Type::Map, entries(map)); }
  Value operator()(const Record& record) {
    return make_collection(Type::Record, entries(record.fields), (*this)(record.type));
  }
  Value operator()(const Closure& closure) {
    return make_collection(Type::Closure, entries(closure.arguments), Value::target(container(closure.function)));
  }

private:
  static void check(std::size_t amount, std::size_t limit, std::string_view name) {
    if (amount > limit)
      throw Error(ErrorCode::Limit, fmt::format("a value is past Limits::{}, which is {}", name, limit));
  }

  static std::uint32_t known(std::uint32_t id, std::string_view what, std::string_view name) {
    if (id == none) throw Error(ErrorCode::UnknownName, fmt::format("the story has no {} named '{}'", what, name));
    return id;
  }

  [[nodiscard]] story::ContainerId container(const std::string& path) const {
    return known(script_.program.find_target(path), "knot, stitch or label", path);
  }

  Entries::Entry entry(const troupe::Value& member) { return {{}, (*this)(member)}; }
  template <class Key>
  Entries::Entry entry(const std::pair<const Key, troupe::Value>& member) {
    return {(*this)(member.first), (*this)(member.second)};
  }

  Entries entries(const auto& members) {
    check(++depth_, limits_.collection_depth, "collection_depth");
    check(items_ += members.size(), limits_.collection_items, "collection_items");
    std::vector<Entries::Entry> all;
    all.reserve(members.size());
    for (const auto& member : members) all.push_back(entry(member));
    --depth_;
    return Entries(all);
  }

  const Script& script_;
  const Limits& limits_;
  std::size_t depth_ = 0;
  std::size_t items_ = 0;
};

}  // namespace

troupe::Value to_host(const Script& script, const Value& value, Holder* holder) {
  switch (value.type()) {
  case Type::Void:
  case Type::Null:
  case Type::Ref: return {};
  case Type::Bool: return value.as_int() != 0;
  case Type::Int: return value.as_int();
  case Type::Float: return value.as_float();
  case Type::Literal:
  case Type::String:
  case Type::Tag: return value.text();
  case Type::SmallList:
  case Type::List: return list_to_host(script, value);
  case Type::Target: return DivertTarget{script.program.layout.path(value.container())};
  case Type::Handle: return holder != nullptr ? holder->hold(value.token()) : detail::HandleAccess::make(value.token());
  default: return collection_to_host(script, value, holder);
  }
}

Value from_host(const Script& script, const troupe::Value& value, const Limits& limits) {
  if (const auto* number = value.get_if<std::int32_t>()) return Value::integer(*number);
  return Importer(script, limits)(value);
}

}  // namespace troupe::vm
