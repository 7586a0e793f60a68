#include <array>
#include <cmath>

#include <boost/json/serializer.hpp>
#include <fmt/core.h>

#include "story/files.hpp"
#include "story/json.hpp"

namespace troupe::story {
namespace {

/// Writes straight to text: a JSON document would widen each float to a double, and spell 0.1 differently.
class TreeWriter {
public:
  explicit TreeWriter(const LoadLimits& limits) : limits_(limits) {}

  std::string write(const Tree& tree) && {
    object([&] {
      field("inkVersion", newest_ink_version);
      field("root", tree.root);
      key("listDefs");
      object([&] {
        for (const ListDefinition& list : tree.lists) field(list.name, list.items);
      });
      const auto& [variables, knots, modules] = tree.directives;
      if (variables.empty() && knots.empty() && modules.empty()) return;
      key("troupe");
      object([&] {
        field_unless_empty("variables", variables);
        field_unless_empty("knots", knots);
        field_unless_empty("modules", modules);
      });
    });
    return std::move(json_);
  }

private:
  /// Starts a key or a value, after a comma if one is due.
  std::string& next() {
    if (!json_.empty() && json_.back() != '[' && json_.back() != '{' && json_.back() != ':') json_ += ',';
    return json_;
  }

  void object(const auto& write_fields) {
    next() += '{';
    write_fields();
    json_ += '}';
  }

  void key(std::string_view name) {
    value(name);
    json_ += ':';
  }

  void field(std::string_view name, const auto& content) {
    key(name);
    value(content);
  }

  void field_unless_empty(std::string_view name, const auto& content) {
    if (!content.empty()) field(name, content);
  }

  void single_field(std::string_view name, std::string_view text) {
    object([&] { field(name, text); });
  }

  void value(std::string_view text) {
    next();
    std::array<char, 1024> buffer;
    for (strings_.reset(text); !strings_.done();) json_ += strings_.read(buffer.data(), buffer.size());
  }

  void value(bool truth) { next() += truth ? "true" : "false"; }
  void value(std::int32_t number) { next() += std::to_string(number); }

  void value(float number) {
    // JSON has no infinity. The point is what tells a reader that this is not an int.
    const std::string digits = fmt::format("{}", std::isinf(number) ? std::copysign(3.4e38F, number) : number);
    next() += digits;
    if (digits.find_first_of(".e") == std::string::npos) json_ += ".0";
  }

  void value(Command command) { value(spelling(command)); }
  void value(Operator op) { value(spelling(op)); }
  void value(const Text& text) {
    text.text == "\n" ? value(text.text) : value(std::string("^").append(text.text));
    // JSON spells out each use of a CONST, so it can be far larger than its source.
    check_size("the compiled JSON", json_.size(), limits_);
  }
  void value(const WholeTag& tag) { single_field("#", tag.text); }
  void value(const VariableRead& read) { single_field("VAR?", read.name); }
  void value(const CountRead& read) { single_field("CNT?", read.path); }
  void value(const DivertTarget& target) { single_field("^->", target.path); }
  void value(const Container* container) { value(*container); }
  void value(const ListLiteral* list) { value(*list); }

  void value(const Divert& divert) {
    constexpr std::array keys{"->", "f()", "->t->", "x()"};
    object([&] {
      field(keys.at(static_cast<std::size_t>(divert.kind)), divert.target);
      if (divert.through_variable) field("var", true);
      if (divert.conditional) field("c", true);
      if (divert.external_arguments > 0) field("exArgs", static_cast<std::int32_t>(divert.external_arguments));
    });
  }

  void value(const ChoicePoint& choice) {
    object([&] {
      field("*", choice.target);
      field("flg", std::int32_t{choice.flags});
    });
  }

  void value(const Assignment& assignment) {
    object([&] {
      field(assignment.global ? "VAR=" : "temp=", assignment.name);
      if (assignment.reassign) field("re", true);
    });
  }

  void value(const VariablePointer& pointer) {
    object([&] {
      field("^var", pointer.name);
      field("ci", -1);
    });
  }

  void value(const ListLiteral& list) {
    object([&] {
      field("list", list.items);
      field_unless_empty("origins", list.origins);
    });
  }

  void value(const ListItems& items) {
    object([&] {
      for (const auto& [name, number] : items) field(name, number);
    });
  }

  void value(const std::vector<std::string>& texts) {
    next() += '[';
    for (const std::string& text : texts) value(text);
    json_ += ']';
  }

  void value(const std::vector<Annotation>& annotations) {
    object([&] {
      for (const Annotation& annotation : annotations) {
        key(annotation.name);
        object([&] {
          field_unless_empty("module", annotation.module);
          if (annotation.scope) field("scope", std::string_view(annotation.scope == Scope::Local ? "local" : "world"));
          field_unless_empty("was", annotation.former);
        });
      }
    });
  }

  /// A container that stands under its name does not repeat it.
  void value(const Container& container, bool under_name = false) {
    next() += '[';
    for (const Node& node : container.content) std::visit([&](const auto& content) { value(content); }, node.value);
    const bool has_name = !under_name && !container.name.empty();
    if (container.named.empty() && container.flags == 0 && !has_name) {
      next() += "null";
    } else {
      object([&] {
        for (const Container* child : container.named) {
          key(child->name);
          value(*child, true);
        }
        if (container.flags != 0) field("#f", std::int32_t{container.flags});
        if (has_name) field("#n", container.name);
      });
    }
    json_ += ']';
  }

  const LoadLimits& limits_;
  std::string json_;
  boost::json::serializer strings_;
};

}  // namespace

std::string write_json(const Tree& tree, const LoadLimits& limits) { return TreeWriter(limits).write(tree); }

}  // namespace troupe::story
