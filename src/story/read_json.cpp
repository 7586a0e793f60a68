#include <limits>
#include <utility>

#include <boost/json/monotonic_resource.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include "story/json.hpp"
#include "story/parse_json.hpp"

namespace troupe::story {
namespace {

namespace json = boost::json;

class TreeReader {
public:
  Tree read(const json::value& document) {
    const json::object* top = document.if_object();
    if (top == nullptr || !top->contains("inkVersion") || !top->contains("root")) {
      throw Error(ErrorCode::BadStory, "this JSON is not compiled ink: it needs the keys 'inkVersion' and 'root'");
    }
    within("inkVersion", [&] { check_version(integer(top->at("inkVersion"))); });
    Tree tree;
    within("root", [&] { read_container(top->at("root"), tree.root); });
    if (const json::value* lists = top->if_contains("listDefs")) {
      within("listDefs", [&] {
        for (const auto& [name, items] : object(*lists)) tree.lists.push_back({name, list_items(items)});
      });
    }
    if (const json::value* directives = top->if_contains("troupe")) {
      within("troupe", [&] {
        tree.directives = {annotations(*directives, "variables"), annotations(*directives, "knots"),
                           annotations(*directives, "modules")};
      });
    }
    return tree;
  }

private:
  using Step = std::variant<std::string_view, std::size_t>;

  void within(Step step, const auto& read) {
    place_.push_back(step);
    read();
    place_.pop_back();
  }

  [[noreturn]] void fail(std::string_view expected, const json::value& found) const {
    std::string place;
    for (const Step& step : place_) std::visit([&](auto part) { place += fmt::format("/{}", part); }, step);
    throw Error(ErrorCode::BadStory, fmt::format("at {}: expected {}, found {:.60}; compile the story again", place,
                                                 expected, json::serialize(found)));
  }

  static void check_version(int version) {
    if (version >= oldest_ink_version && version <= newest_ink_version) return;
    const bool newer = version > newest_ink_version;
    throw Error(ErrorCode::BadStory,
                fmt::format("inkVersion {} is too {}: this Troupe plays versions {} to {}; {}", version,
                            newer ? "new" : "old", oldest_ink_version, newest_ink_version,
                            newer ? "update Troupe, or load the .ink source" : "compile the story again"));
  }

  const json::object& object(const json::value& value) const {
    if (!value.is_object()) fail("an object", value);
    return value.get_object();
  }

  const json::array& array(const json::value& value) const {
    if (!value.is_array()) fail("an array", value);
    return value.get_array();
  }

  std::string string(const json::value& value) const {
    if (!value.is_string()) fail("a string", value);
    return std::string(value.get_string());
  }

  std::int32_t integer(const json::value& value) const {
    if (!value.is_int64() || !std::in_range<std::int32_t>(value.get_int64())) fail("a 32-bit integer", value);
    return static_cast<std::int32_t>(value.get_int64());
  }

  std::int32_t integer_or_zero(const json::object& fields, std::string_view key) const {
    const json::value* value = fields.if_contains(key);
    if (value != nullptr && integer(*value) < 0) fail("a count", *value);
    return value != nullptr ? integer(*value) : 0;
  }

  std::vector<std::string> strings(const json::object& fields, std::string_view key) const {
    std::vector<std::string> all;
    if (const json::value* values = fields.if_contains(key)) {
      for (const json::value& value : array(*values)) all.push_back(string(value));
    }
    return all;
  }

  ListItems list_items(const json::value& value) const {
    ListItems items;
    for (const auto& [name, number] : object(value)) items.emplace_back(name, integer(number));
    return items;
  }

  std::vector<Annotation> annotations(const json::value& directives, std::string_view group) const {
    std::vector<Annotation> all;
    const json::value* entries = object(directives).if_contains(group);
    if (entries == nullptr) return all;
    for (const auto& [name, entry] : object(*entries)) {
      const json::object& fields = object(entry);
      Annotation annotation{.name = name, .former = strings(fields, "was")};
      if (const json::value* module = fields.if_contains("module")) annotation.module = string(*module);
      if (const json::value* scope = fields.if_contains("scope")) {
        if (*scope != "local" && *scope != "world") fail(R"("local" or "world")", *scope);
        annotation.scope = *scope == "local" ? Scope::Local : Scope::World;
      }
      all.push_back(std::move(annotation));
    }
    return all;
  }

  void read_container(const json::value& value, Container& container) {
    const json::array& items = array(value);
    if (items.empty()) fail("a container, which ends with null or an object", value);
    container.content.resize(items.size() - 1);
    for (std::size_t index = 0; index + 1 < items.size(); ++index) {
      within(index, [&] { read_node(items[index], container.content[index].value); });
    }
    if (items.back().is_null()) return;
    const json::object& tail = object(items.back());
    container.flags = static_cast<std::uint8_t>(integer_or_zero(tail, "#f"));
    for (const json::key_value_pair& entry : tail) {
      if (entry.key() == "#n") {
        container.name = string(entry.value());
      } else if (entry.key() != "#f") {
        Container& child = *container.named.emplace_back(std::make_unique<Container>());
        within(entry.key(), [&] { read_container(entry.value(), child); });
        child.name = entry.key();
      }
    }
  }

  using NodeValue = decltype(Node::value);

  void read_node(const json::value& value, NodeValue& node) {
    switch (value.kind()) {
    case json::kind::string: node = word(value); break;
    case json::kind::object: node = instruction(value); break;
    case json::kind::bool_: node = value.get_bool(); break;
    case json::kind::double_: node = static_cast<float>(value.get_double()); break;
    case json::kind::array:
      read_container(value, *node.emplace<std::unique_ptr<Container>>(std::make_unique<Container>()));
      break;
    default: node = integer(value);
    }
  }

  NodeValue word(const json::value& value) const {
    const std::string_view text = value.get_string();
    if (text.starts_with('^')) return Text{std::string(text.substr(1))};
    if (text == "\n") return Text{"\n"};
    if (const auto command = command_spelled(text)) return *command;
    if (const auto op = operator_spelled(text)) return *op;
    fail("text or an ink command", value);
  }

  NodeValue instruction(const json::value& value) const {
    const json::object& fields = value.get_object();
    const auto divert = [&](const json::value& target, Divert::Kind kind) {
      return Divert{string(target), kind, fields.contains("var"), fields.contains("c"),
                    static_cast<std::uint32_t>(integer_or_zero(fields, "exArgs"))};
    };
    for (const auto& [key, operand] : fields) {
      if (key == "->") return divert(operand, Divert::Kind::Goto);
      if (key == "^->") return DivertTarget{string(operand)};
      if (key == "VAR?") return VariableRead{string(operand)};
      if (key == "temp=" || key == "VAR=") return Assignment{string(operand), key == "VAR=", fields.contains("re")};
      if (key == "*") return ChoicePoint{string(operand), static_cast<std::uint8_t>(integer_or_zero(fields, "flg"))};
      if (key == "CNT?") return CountRead{string(operand)};
      if (key == "f()") return divert(operand, Divert::Kind::Function);
      if (key == "->t->") return divert(operand, Divert::Kind::Tunnel);
      if (key == "x()") return divert(operand, Divert::Kind::External);
      if (key == "^var") return VariablePointer{string(operand)};
      if (key == "#") return WholeTag{string(operand)};
      if (key == "list") return ListLiteral{list_items(operand), strings(fields, "origins")};
    }
    fail("an ink instruction", value);
  }

  std::vector<Step> place_;
};

}  // namespace

Tree read_json(std::string_view text, const LoadLimits& limits) {
  json::monotonic_resource arena;
  const json::value document = parse_json(text, limits, ErrorCode::BadStory, &arena);
  require_utf8(text, ErrorCode::BadStory);
  return TreeReader().read(document);
}

}  // namespace troupe::story
