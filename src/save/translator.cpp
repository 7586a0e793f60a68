#include "save/translator.hpp"

#include <algorithm>

#include <boost/json/serialize.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <fmt/core.h>

#include "save/parsed_save.hpp"
#include "save/plain_value.hpp"
#include "save/stand_ins.hpp"
#include "vm/collections.hpp"
#include "vm/convert.hpp"

namespace troupe::save {
namespace {

using vm::Type;

void check_limit(std::size_t amount, std::size_t limit, std::string_view name) {
  if (amount > limit)
    throw Error(ErrorCode::Limit, fmt::format("a saved value is past Limits::{}, which is {}; raise it", name, limit));
}

}  // namespace

struct Translator::Earlier {
  Earlier(const Translator& later, const Field& digest)
      : all(later.save["earlier"]), tables(all[digest.text()]), translator(later.stage, tables, later.renames_) {}

  Field all;
  Field tables;
  Translator translator;
};

Translator::Translator(const Stage& stage, const Field& save, const HostRenames& renames)
    : stage(stage),
      program(stage.identities.program),
      save(save),
      places(stage.identities, save, renames),
      renames_(renames) {}

Translator::~Translator() = default;

Translator& Translator::earlier(const Field& digest) {
  std::unique_ptr<Earlier>& known = earlier_[digest.text()];
  if (!known) known = std::make_unique<Earlier>(*this, digest);
  return known->translator;
}

ContainerId Translator::container(const Field& id) {
  const MarkId mark = places.require(id).mark;
  id.require(mark < program.layout.size(), "must name a container");
  return mark;
}

Value Translator::plain(const vm::Value& value) { return respelt(vm::to_host(stage.rules.script, value)); }

Value Translator::respelt(const Value& plain) {
  const auto item = [&](const std::string& name) {
    const story::ItemId now = find_item(name);
    return now != none ? program.lists.full_name(now) : name;
  };
  const auto path = [&](const std::string& name) {
    MarkId now = program.find_target(name);
    if (now == none) now = places.named(name, parse_id(name)).mark;
    const std::string dotted = now != none ? stage.identities.path(now) : "";
    return dotted.empty() ? name : dotted;
  };
  return save::respelt(plain, item, path);
}

vm::Value Translator::value(const Value& plain) {
  const std::string text = boost::json::serialize(write_plain(plain));
  const story::JsonDocument document(text, no_limits, ErrorCode::BadSave);
  return value(Field(document.root()));
}

vm::Value Translator::value(const Field& saved) {
  items_ = 0;
  missing_items.clear();
  return nested(saved, 0);
}

vm::Value Translator::nested(const Field& saved, std::uint32_t depth) {
  constexpr std::array<std::string_view, 2> bare{"Void", "Null"};
  if (saved.is(Field::Kind::string)) return saved.one_of(bare) == 0 ? vm::Value{} : vm::Value::null();
  saved.require(saved.members().size() == 1, R"(must be a value such as {"Int": 3})");
  const std::string_view type = saved.members().front().key();
  const Field inner = saved[type];
  if (type == "Int") return vm::Value::integer(inner.number<std::int32_t>());
  if (type == "Bool") return vm::Value::boolean(inner.boolean());
  if (type == "Float") return vm::Value::real(read_plain(saved, save).as<float>());
  if (type == "String" || type == "Tag") return string(inner, type == "Tag" ? Type::Tag : Type::String);
  if (type == "List") return list(inner);
  if (type == "DivertTarget") return vm::Value::target(container(inner));
  if (type == "Handle")
    return vm::Value::handle({detail::kind_id(inner["kind"].text()), inner["id"].number<std::uint64_t>()});
  if (type == "Array" || type == "Map") return collection(type == "Map" ? Type::Map : Type::Array, inner, depth);
  if (type == "Record") return collection(Type::Record, inner["fields"], depth, string(inner["type"]));
  if (type == "Closure")
    return collection(Type::Closure, inner["arguments"], depth, vm::Value::target(container(inner["function"])));
  return reference(type, inner);
}

vm::Value Translator::string(const Field& saved, Type type) const {
  check_limit(saved.text().size(), stage.rules.limits.string_bytes, "string_bytes");
  return vm::Value::string(saved.text(), {}, type);
}

/// `find` gives the number of a name that the story has.
std::uint32_t Translator::find_renamed(std::string_view name, const auto& find) {
  const std::uint32_t found = find(name);
  if (found != none) return found;
  const auto now = places.rename(name, {}, [&](const std::string& other) { return find(other) != none; });
  return now ? find(*now) : none;
}

story::ItemId Translator::find_item(std::string_view name) {
  return find_renamed(name, [&](std::string_view one) { return program.lists.find_item(one); });
}

vm::Value Translator::list(const Field& saved) {
  vm::Items items;
  vm::Origins origins;
  const auto add_origin = [&](std::string_view name) {
    const story::ListId origin = find_renamed(name, [&](std::string_view one) { return program.lists.find_list(one); });
    if (origin != none && std::ranges::count(origins, origin) == 0) origins.push_back(origin);
  };
  boost::unordered_flat_set<story::ItemId> seen;
  saved["items"].each([&](const Field& name) {
    const story::ItemId item = find_item(name.text());
    if (item != none && seen.insert(item).second) items.push_back(item);
    if (item != none) return;
    missing_items.emplace_back(name.text());
    add_origin(name.text().substr(0, name.text().find('.')));
  });
  saved.each_in("origins", [&](const Field& name) { add_origin(name.text()); });
  return stage.rules.script.lists.make(items, origins);
}

vm::Value Translator::reference(std::string_view type, const Field& saved) {
  const auto known = [](std::uint32_t number, std::string_view name) {
    if (number == none) throw Lost{fmt::format("it holds a reference to '{}', which is gone", name)};
    return number;
  };
  if (type == "TempPointer") {
    const std::string_view name = saved["name"].text();
    return vm::Value::temporary_ref(known(program.temporaries.find(name), name),
                                    saved["frame"].number<std::uint32_t>(0, none - 1));
  }
  saved.require(type == "VariablePointer", "is no type of value");
  const std::uint32_t global =
      find_renamed(saved.text(), [&](std::string_view one) { return program.globals.find(one); });
  return vm::Value::global_ref(known(global, saved.text()));
}

vm::Value Translator::collection(Type type, const Field& members, std::uint32_t depth, vm::Value head) {
  check_limit(depth + 1, stage.rules.limits.collection_depth, "collection_depth");
  check_limit(items_ += members.size(), stage.rules.limits.collection_items, "collection_items");
  std::vector<vm::Entries::Entry> entries;
  entries.reserve(members.size());
  std::optional<std::variant<std::int32_t, std::string_view>> last;
  members.each([&](const Field& member) {
    if (type == Type::Array || type == Type::Closure) return entries.push_back({{}, nested(member, depth + 1)});
    const Field key = member.at(0);
    const bool named = type == Type::Record || key.is(Field::Kind::string);
    const auto previous = named ? std::exchange(last, key.text()) : std::exchange(last, key.number<std::int32_t>());
    key.require(previous < last, "is out of order");
    entries.push_back(
        {named ? string(key) : vm::Value::integer(key.number<std::int32_t>()), nested(member.at(1), depth + 1)});
  });
  return vm::make_collection(type, vm::Entries(entries), std::move(head));
}

}  // namespace troupe::save
