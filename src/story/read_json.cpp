#include <utility>

#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include "story/builtins.hpp"
#include "story/json.hpp"
#include "story/json_document.hpp"
#include "story/web_export.hpp"

namespace troupe::story {
namespace {

/// More than most stories take.
constexpr std::size_t tree_bytes_per_byte = 8;

class TreeReader {
public:
  TreeReader(const Json& top, std::size_t text_bytes) : top_(top), tree_{Arena(tree_bytes_per_byte * text_bytes)} {}

  Tree read() && {
    if (!top_.is(Kind::object) || !has(top_, "inkVersion") || !has(top_, "root")) {
      throw Error(ErrorCode::BadStory, "this JSON is not compiled ink: it needs the keys 'inkVersion' and 'root'");
    }
    check_version(integer(*top_.find("inkVersion")));
    tree_.root = *container(*top_.find("root"));
    if (const Json* lists = top_.find("listDefs")) {
      for (const Json& list : object(*lists).parts())
        tree_.lists.push_back({std::string(list.key()), list_items(list)});
    }
    if (const Json* directives = top_.find("troupe")) {
      tree_.directives = {annotations(*directives, "variables"), annotations(*directives, "knots"),
                          annotations(*directives, "modules")};
    }
    return std::move(tree_);
  }

private:
  using Kind = Json::Kind;

  static bool has(const Json& fields, std::string_view key) { return fields.find(key) != nullptr; }

  /// The steps from `outer` down to a value, if that is inside it.
  static std::optional<std::string> path_to(const Json& wanted, const Json& outer) {
    if (&wanted == &outer) return "";
    if (!outer.is(Kind::array) && !outer.is(Kind::object)) return std::nullopt;
    for (const Json& part : outer.parts()) {
      const std::optional<std::string> rest = path_to(wanted, part);
      if (!rest) continue;
      return outer.is(Kind::object) ? fmt::format("/{}{}", part.key(), *rest)
                                    : fmt::format("/{}{}", &part - outer.parts().data(), *rest);
    }
    return std::nullopt;
  }

  [[noreturn]] void fail(std::string_view expected, const Json& found) const {
    throw Error(ErrorCode::BadStory,
                fmt::format("at {}: expected {}, found {:.60}; compile the story again",
                            path_to(found, top_).value_or(""), expected, boost::json::serialize(found.to_value())));
  }

  static void check_version(int version) {
    if (version >= oldest_ink_version && version <= newest_ink_version) return;
    const bool newer = version > newest_ink_version;
    throw Error(ErrorCode::BadStory,
                fmt::format("inkVersion {} is too {}: this Troupe plays versions {} to {}; {}", version,
                            newer ? "new" : "old", oldest_ink_version, newest_ink_version,
                            newer ? "update Troupe, or load the .ink source" : "compile the story again"));
  }

  const Json& object(const Json& value) const {
    if (!value.is(Kind::object)) fail("an object", value);
    return value;  // NOLINT(bugprone-return-const-ref-from-parameter): every value belongs to the document.
  }

  std::span<const Json> array(const Json& value) const {
    if (!value.is(Kind::array)) fail("an array", value);
    return value.parts();
  }

  std::string_view string(const Json& value) const {
    if (!value.is(Kind::string)) fail("a string", value);
    return value.text();
  }

  [[TROUPE_ALWAYS_INLINE]] std::string_view kept(const Json& value) { return tree_.arena.keep(string(value)); }

  std::int32_t integer(const Json& value) const {
    if (!value.is(Kind::int64) || !std::in_range<std::int32_t>(value.int64())) fail("a 32-bit integer", value);
    return static_cast<std::int32_t>(value.int64());
  }

  std::int32_t integer_or_zero(const Json& fields, std::string_view key) const {
    const Json* value = fields.find(key);
    if (value != nullptr && integer(*value) < 0) fail("a count", *value);
    return value != nullptr ? integer(*value) : 0;
  }

  std::vector<std::string> strings(const Json& fields, std::string_view key) const {
    std::vector<std::string> all;
    if (const Json* values = fields.find(key)) {
      for (const Json& value : array(*values)) all.emplace_back(string(value));
    }
    return all;
  }

  ListItems list_items(const Json& value) const {
    ListItems items;
    for (const Json& item : object(value).parts()) items.emplace_back(item.key(), integer(item));
    return items;
  }

  std::vector<Annotation> annotations(const Json& directives, std::string_view group) const {
    std::vector<Annotation> all;
    const Json* entries = object(directives).find(group);
    if (entries == nullptr) return all;
    for (const Json& entry : object(*entries).parts()) {
      const Json& fields = object(entry);
      Annotation annotation{.name = std::string(entry.key()), .former = strings(fields, "was")};
      if (const Json* module = fields.find("module")) annotation.module = string(*module);
      if (const Json* scope = fields.find("scope")) {
        const std::string_view word = string(*scope);
        if (word != "local" && word != "world") fail(R"("local" or "world")", *scope);
        annotation.scope = word == "local" ? Scope::Local : Scope::World;
      }
      all.push_back(std::move(annotation));
    }
    return all;
  }

  Container* container(const Json& value) {
    const std::span<const Json> items = array(value);
    if (items.empty()) fail("a container, which ends with null or an object", value);
    Container* const made = tree_.arena.make(Container{});
    Node* const nodes = tree_.arena.room_for<Node>(items.size() - 1);
    for (std::size_t index = 0; index + 1 < items.size(); ++index) new (nodes + index) Node{node(items[index])};
    made->content = {nodes, items.size() - 1};
    if (!items.back().is(Kind::null)) read_tail(object(items.back()), *made);
    return made;
  }

  /// What ends a container: its flags, its name, and those inside it that only a name reaches.
  void read_tail(const Json& tail, Container& owner) {
    const Container** const named = tree_.arena.room_for<const Container*>(tail.parts().size());
    std::size_t count = 0;
    for (const Json& entry : tail.parts()) {
      if (entry.key() == "#n") {
        owner.name = kept(entry);
      } else if (entry.key() == "#f") {
        owner.flags = static_cast<std::uint8_t>(integer_or_zero(tail, "#f"));
      } else {
        Container* const child = container(entry);
        child->name = tree_.arena.keep(entry.key());
        named[count++] = child;
      }
    }
    owner.named = {named, count};
  }

  using NodeValue = decltype(Node::value);

  NodeValue node(const Json& value) {
    switch (value.kind()) {
    case Kind::string: return word(value);
    case Kind::object: return instruction(value);
    case Kind::bool_: return value.boolean();
    case Kind::double_: return static_cast<float>(value.real());
    case Kind::array: return container(value);
    default: return integer(value);
    }
  }

  NodeValue word(const Json& value) {
    const std::string_view text = value.text();
    if (text.starts_with('^')) return Text{tree_.arena.keep(text.substr(1))};
    if (text == "\n") return Text{"\n"};
    if (const auto command = command_spelled(text)) return *command;
    if (const auto op = operator_spelled(text)) return *op;
    fail("text or an ink command", value);
  }

  NodeValue instruction(const Json& fields) {
    const auto divert = [&](const Json& target, Divert::Kind kind) {
      if (fields.parts().size() == 1) return Divert{kept(target), kind};
      return Divert{kept(target), kind, has(fields, "var"), has(fields, "c"),
                    static_cast<std::uint32_t>(integer_or_zero(fields, "exArgs"))};
    };
    for (const Json& operand : fields.parts()) {
      const std::string_view key = operand.key();
      if (key == "->") return divert(operand, Divert::Kind::Goto);
      if (key == "^->") return DivertTarget{kept(operand)};
      if (key == "VAR?") return VariableRead{kept(operand)};
      if (key == "temp=" || key == "VAR=") return Assignment{kept(operand), key == "VAR=", has(fields, "re")};
      if (key == "*") return ChoicePoint{kept(operand), static_cast<std::uint8_t>(integer_or_zero(fields, "flg"))};
      if (key == "CNT?") return CountRead{kept(operand)};
      if (key == "f()") return divert(operand, Divert::Kind::Function);
      if (key == "->t->") return divert(operand, Divert::Kind::Tunnel);
      if (key == "x()") return divert(operand, Divert::Kind::External);
      if (key == "^var") return VariablePointer{kept(operand)};
      if (key == "#") return WholeTag{kept(operand)};
      if (key == "list")
        return &tree_.list_literals.emplace_back(ListLiteral{list_items(operand), strings(fields, "origins")});
    }
    fail("an ink instruction", fields);
  }

  const Json& top_;
  Tree tree_;
};

}  // namespace

Tree read_json(std::string_view text, const LoadLimits& limits) {
  const std::string_view json = without_script(text);
  const JsonDocument document(json, limits, ErrorCode::BadStory);
  require_utf8(json, ErrorCode::BadStory);
  return TreeReader(document.root(), json.size()).read();
}

}  // namespace troupe::story
