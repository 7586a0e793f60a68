#include <utility>

#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include "story/json.hpp"
#include "story/json_document.hpp"
#include "story/web_export.hpp"

namespace troupe::story {
namespace {

class TreeReader {
public:
  Tree read(const Json& top) {
    if (!top.is(Kind::object) || !has(top, "inkVersion") || !has(top, "root")) {
      throw Error(ErrorCode::BadStory, "this JSON is not compiled ink: it needs the keys 'inkVersion' and 'root'");
    }
    within("inkVersion", [&] { check_version(integer(*top.find("inkVersion"))); });
    Tree tree;
    within("root", [&] { read_container(*top.find("root"), tree.root); });
    if (const Json* lists = top.find("listDefs")) {
      within("listDefs", [&] {
        for (const Json& list : object(*lists).parts())
          tree.lists.push_back({std::string(list.key()), list_items(list)});
      });
    }
    if (const Json* directives = top.find("troupe")) {
      within("troupe", [&] {
        tree.directives = {annotations(*directives, "variables"), annotations(*directives, "knots"),
                           annotations(*directives, "modules")};
      });
    }
    return tree;
  }

private:
  using Kind = Json::Kind;
  using Step = std::variant<std::string_view, std::size_t>;

  static bool has(const Json& fields, std::string_view key) { return fields.find(key) != nullptr; }

  void within(Step step, const auto& read) {
    place_.push_back(step);
    read();
    place_.pop_back();
  }

  [[noreturn]] void fail(std::string_view expected, const Json& found) const {
    std::string place;
    for (const Step& step : place_) std::visit([&](auto part) { place += fmt::format("/{}", part); }, step);
    throw Error(ErrorCode::BadStory, fmt::format("at {}: expected {}, found {:.60}; compile the story again", place,
                                                 expected, boost::json::serialize(found.to_value())));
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

  std::string string(const Json& value) const {
    if (!value.is(Kind::string)) fail("a string", value);
    return std::string(value.text());
  }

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
      for (const Json& value : array(*values)) all.push_back(string(value));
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
        const std::string word = string(*scope);
        if (word != "local" && word != "world") fail(R"("local" or "world")", *scope);
        annotation.scope = word == "local" ? Scope::Local : Scope::World;
      }
      all.push_back(std::move(annotation));
    }
    return all;
  }

  void read_container(const Json& value, Container& container) {
    const std::span<const Json> items = array(value);
    if (items.empty()) fail("a container, which ends with null or an object", value);
    container.content.resize(items.size() - 1);
    for (std::size_t index = 0; index + 1 < items.size(); ++index) {
      within(index, [&] { read_node(items[index], container.content[index].value); });
    }
    if (items.back().is(Kind::null)) return;
    const Json& tail = object(items.back());
    container.flags = static_cast<std::uint8_t>(integer_or_zero(tail, "#f"));
    for (const Json& entry : tail.parts()) {
      if (entry.key() == "#n") {
        container.name = string(entry);
      } else if (entry.key() != "#f") {
        Container& child = *container.named.emplace_back(std::make_unique<Container>());
        within(entry.key(), [&] { read_container(entry, child); });
        child.name = entry.key();
      }
    }
  }

  using NodeValue = decltype(Node::value);

  void read_node(const Json& value, NodeValue& node) {
    switch (value.kind()) {
    case Kind::string: node = word(value); break;
    case Kind::object: node = instruction(value); break;
    case Kind::bool_: node = value.boolean(); break;
    case Kind::double_: node = static_cast<float>(value.real()); break;
    case Kind::array:
      read_container(value, *node.emplace<std::unique_ptr<Container>>(std::make_unique<Container>()));
      break;
    default: node = integer(value);
    }
  }

  NodeValue word(const Json& value) const {
    const std::string_view text = value.text();
    if (text.starts_with('^')) return Text{std::string(text.substr(1))};
    if (text == "\n") return Text{"\n"};
    if (const auto command = command_spelled(text)) return *command;
    if (const auto op = operator_spelled(text)) return *op;
    fail("text or an ink command", value);
  }

  NodeValue instruction(const Json& fields) const {
    const auto divert = [&](const Json& target, Divert::Kind kind) {
      return Divert{string(target), kind, has(fields, "var"), has(fields, "c"),
                    static_cast<std::uint32_t>(integer_or_zero(fields, "exArgs"))};
    };
    for (const Json& operand : fields.parts()) {
      const std::string_view key = operand.key();
      if (key == "->") return divert(operand, Divert::Kind::Goto);
      if (key == "^->") return DivertTarget{string(operand)};
      if (key == "VAR?") return VariableRead{string(operand)};
      if (key == "temp=" || key == "VAR=") return Assignment{string(operand), key == "VAR=", has(fields, "re")};
      if (key == "*") return ChoicePoint{string(operand), static_cast<std::uint8_t>(integer_or_zero(fields, "flg"))};
      if (key == "CNT?") return CountRead{string(operand)};
      if (key == "f()") return divert(operand, Divert::Kind::Function);
      if (key == "->t->") return divert(operand, Divert::Kind::Tunnel);
      if (key == "x()") return divert(operand, Divert::Kind::External);
      if (key == "^var") return VariablePointer{string(operand)};
      if (key == "#") return WholeTag{string(operand)};
      if (key == "list") return ListLiteral{list_items(operand), strings(fields, "origins")};
    }
    fail("an ink instruction", fields);
  }

  std::vector<Step> place_;
};

}  // namespace

Tree read_json(std::string_view text, const LoadLimits& limits) {
  const std::string_view json = without_script(text);
  const JsonDocument document(json, limits, ErrorCode::BadStory);
  require_utf8(json, ErrorCode::BadStory);
  return TreeReader().read(document.root());
}

}  // namespace troupe::story
