#pragma once

#include <span>
#include <string_view>
#include <unordered_map>
#include <variant>
#include <vector>

#include "compiler/context.hpp"
#include "compiler/syntax.hpp"

namespace troupe::compiler {

template <class Value>
using ByName = std::unordered_map<std::string_view, Value>;

/// What a table of pointers holds for a name, or null.
template <class Value>
Value* lookup(const ByName<Value*>& table, std::string_view name) {
  const auto found = table.find(name);
  return found == table.end() ? nullptr : found->second;
}

struct Builtin {
  std::string_view name;
  std::variant<Command, Operator> word;
  std::size_t parameters;
};

std::span<const Builtin> builtins();
const Builtin* find_builtin(std::string_view name);

/// "knot", "function", "stitch", "choice" or "gather".
std::string_view describe(const Place& place);

struct Variable {
  enum class Kind : std::uint8_t { Global, List, Temporary, Parameter };

  Kind kind;
  Name name;
  const Parameter* parameter = nullptr;
  bool passed = false;  ///< Resolution has gone past the declaration.
};

/// The names declared directly in the story, a knot or a stitch.
struct FlowNames {
  Flow* flow = nullptr;
  const FlowNames* parent = nullptr;
  bool has_ref_parameter = false;
  ByName<Flow*> children;
  ByName<Place*> labels;
  ByName<Place*> stitch_labels;  ///< Of a knot: the first label of each name in any of its stitches.
  ByName<Variable*> variables;   ///< The story's holds the globals, and the temporaries outside any knot.
};

/// Every declaration in a story. Making it reports the names that clash.
class Names {
public:
  Names(Flow& story, Context& context);

  [[nodiscard]] const FlowNames& of(const Flow& flow) const { return flows_.at(&flow); }
  [[nodiscard]] const FlowNames& story() const { return *story_; }

  /// The nearest place that has this name.
  [[nodiscard]] static Place* find_place(std::string_view name, const FlowNames& from);
  [[nodiscard]] Place* find_place(Path path, const FlowNames& from) const;
  [[nodiscard]] Variable* find_variable(std::string_view name, const FlowNames& from) const;
  /// Every list item that `item` or `List.item` could mean.
  [[nodiscard]] std::span<const ListItem* const> find_items(Path path) const;

  ByName<const Declaration*> constants;
  ByName<const Declaration*> externals;
  ByName<const Declaration*> lists;
  ByName<std::vector<const ListItem*>> items;
  std::vector<const Declaration*> globals;  ///< Each `VAR` and `LIST`, in the order that they are set.

private:
  /// Each kind of name must avoid at least what the kinds before it avoid.
  enum class Rank : std::uint8_t { Knot, ListItem, Global, Stitch, Label, Local };

  /// A declaration, to check once all are known.
  struct Claim {
    Name name;
    std::string_view what;
    Rank rank;
    const FlowNames* scope;
  };

  FlowNames& declare_flow(Flow& flow, const FlowNames* parent);
  void declare_item(const Item& item, FlowNames& scope);
  void declare(const Declaration& declared, FlowNames& scope);
  void declare_variable(Variable variable, FlowNames& scope);
  void declare_constant(const Declaration& constant);
  void check(const Claim& claim);
  [[nodiscard]] static const Place* rival_place(const Claim& claim);
  void report_repeat(Name name, Name first);

  Context& context_;
  std::unordered_map<const Flow*, FlowNames> flows_;
  FlowNames* story_;
  ByName<const ListItem*> qualified_items_;
  std::vector<Claim> claims_;
};

}  // namespace troupe::compiler
