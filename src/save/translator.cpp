#include "save/translator.hpp"

#include <algorithm>
#include <cmath>

#include <boost/unordered/unordered_flat_set.hpp>
#include <fmt/core.h>

#include "vm/collections.hpp"

namespace troupe::save {
namespace {

using vm::Type;

void check_limit(std::size_t amount, std::size_t limit, std::string_view name) {
  if (amount > limit)
    throw Error(ErrorCode::Limit, fmt::format("a saved value is past Limits::{}, which is {}; raise it", name, limit));
}

float read_float(const Field& saved) {
  const boost::json::value number = saved.json().to_value();
  if (number.is_number()) return static_cast<float>(number.to_number<double>());
  constexpr std::array<std::string_view, 3> words{"NaN", "Infinity", "-Infinity"};
  saved.require(saved.is(Field::Kind::string) && std::ranges::count(words, saved.text()) > 0, "must be a number");
  return std::array{NAN, INFINITY, -INFINITY}[saved.one_of(words)];
}

bool is_of_story(const Field& save, const Identities& identities) {
  const auto digest = save.find("story");
  return digest && digest->text() == identities.digest;
}

}  // namespace

void Findings::copy_to(LoadReport& report) const {
  const auto copy = [](const auto& from, auto& to) { to.assign(from.begin(), from.end()); };
  copy(unknown_variables, report.unknown_variables);
  copy(renamed_variables, report.renamed_variables);
  copy(unresolved_renames, report.unresolved_renames);
  copy(scope_changes, report.scope_changes);
  copy(reset_variables, report.reset_variables);
  copy(dropped_counts, report.dropped_counts);
  copy(approximate_counts, report.approximate_counts);
  copy(dropped_list_items, report.dropped_list_items);
}

Translator::Translator(const Stage& stage, const Field& save, const HostRenames& renames)
    : stage(stage),
      program(stage.identities.program),
      save_(save),
      renames_(renames),
      edited_(!is_of_story(save, stage.identities)) {
  if (edited_) match_fingerprints();
}

const Matcher& Translator::matcher() {
  if (renames_.empty()) return stage.identities.matcher();
  if (!own_matcher_) own_matcher_ = std::make_unique<Matcher>(stage.identities, renames_);
  return *own_matcher_;
}

void Translator::match_fingerprints() {
  // One container cannot stand for two that were saved: it goes to an exact match, or else to neither.
  boost::unordered_flat_map<MarkId, std::array<std::uint32_t, 2>> claims;
  save_.each_member_in("fingerprints", [&](std::string_view name, const Field& saved) {
    const auto id = parse_id(name);
    saved.require(id.has_value(), "is not under an id");
    if (saved.text().find('/') == std::string_view::npos) {
      matches_[*id] = {matcher().named(saved.text(), id)};
      return;
    }
    const auto print = Fingerprint::parse(saved.text());
    saved.require(print.has_value(), "is no fingerprint");
    const Matcher::Match found = matches_[*id] = matcher().match(*print);
    if (found.mark < program.layout.size()) ++claims[found.mark][found.approximate ? 1 : 0];
  });
  for (auto& [id, found] : matches_) {
    const auto claim = claims.find(found.mark);
    if (claim != claims.end() && claim->second[0] + (found.approximate ? claim->second[1] : 0) > 1) found = {};
  }
}

DefinitionId Translator::id_of(const Field& id) const {
  const auto parsed = parse_id(id.text());
  id.require(parsed.has_value(), "must be an id such as $01_3a1e91fc923848");
  return *parsed;
}

Matcher::Match Translator::match(const Field& id, std::optional<std::string_view> path) {
  const DefinitionId saved = id_of(id);
  if (edited_) {
    const auto found = matches_.find(saved);
    return found != matches_.end() ? found->second : matches_[saved] = {matcher().named(path, saved)};
  }
  const MarkId mark = stage.identities.find(saved);
  id.require(mark != none, "names nothing in the story that wrote it");
  return {mark};
}

std::optional<std::string_view> Translator::saved_print(const Field& id) const {
  const auto table = save_.find("fingerprints");
  const auto saved = table ? table->find(id.text()) : std::nullopt;
  return saved ? std::optional(saved->text()) : std::nullopt;
}

std::string Translator::describe(const Field& id) const {
  const auto saved = saved_print(id);
  if (!saved) return std::string(id.text());
  const auto print = Fingerprint::parse(*saved);
  return print ? save::describe(print->kind, print->scope) : fmt::format("'{}'", *saved);
}

Matcher::Match Translator::place(const Field& id) {
  const Matcher::Match found = match(id);
  if (found.mark != none) return found;
  const std::string_view saved = saved_print(id).value_or("");
  const auto print = Fingerprint::parse(saved);
  throw Lost{fmt::format("it needs {}, which was removed or rewritten", describe(id)),
             std::string(print ? print->scope : saved)};
}

ContainerId Translator::container(const Field& id) {
  const MarkId mark = place(id).mark;
  id.require(mark < program.layout.size(), "must name a container");
  return mark;
}

std::uint32_t Translator::renamed_global(std::string_view name) {
  const auto ids = save_.find("global_ids");
  const auto id = ids ? ids->find(name) : std::nullopt;
  const auto now = matcher().successor(name, id ? std::optional(id_of(*id)) : std::nullopt);
  if (now && now->empty()) findings.unresolved_renames.insert(fmt::format("{} -> more than one variable", name));
  return now ? program.globals.find(*now) : none;
}

std::uint32_t Translator::variable(std::string_view name, const Field& globals) {
  std::uint32_t global = program.globals.find(name);
  if (global != none) return global;
  global = renamed_global(name);
  if (global != none && globals.find(program.globals[global])) {
    findings.unresolved_renames.insert(fmt::format("{} -> {}", name, program.globals[std::exchange(global, none)]));
  }
  if (global == none) findings.unknown_variables.emplace(name);
  if (global != none) findings.renamed_variables.insert({std::string(name), program.globals[global]});
  return global;
}

void Translator::finish() {
  if (renames_.empty()) return;
  findings.unresolved_renames.insert(matcher().dead_ends().begin(), matcher().dead_ends().end());
}

vm::Value Translator::value(const Field& saved) {
  items_ = 0;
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
  if (type == "Float") return vm::Value::real(read_float(inner));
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

vm::Value Translator::list(const Field& saved) {
  const auto find = [&](std::string_view name, auto finder) {
    const std::uint32_t found = (program.lists.*finder)(name);
    const auto now = found == none ? matcher().successor(name) : std::nullopt;
    return now ? (program.lists.*finder)(*now) : found;
  };
  vm::Items items;
  vm::Origins origins;
  const auto add_origin = [&](std::string_view name) {
    const story::ListId origin = find(name, &story::ListTable::find_list);
    if (origin != none && std::ranges::count(origins, origin) == 0) origins.push_back(origin);
  };
  boost::unordered_flat_set<story::ItemId> seen;
  saved["items"].each([&](const Field& name) {
    const story::ItemId item = find(name.text(), &story::ListTable::find_item);
    if (item != none && seen.insert(item).second) items.push_back(item);
    if (item != none) return;
    findings.dropped_list_items.emplace(name.text());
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
  const std::uint32_t global = program.globals.find(saved.text());
  return vm::Value::global_ref(known(global != none ? global : renamed_global(saved.text()), saved.text()));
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
