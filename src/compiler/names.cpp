#include "compiler/names.hpp"

#include <array>

#include "compiler/scanner.hpp"
#include "compiler/walk.hpp"

namespace troupe::compiler {
namespace {

bool same_constant(const Expression& left, const Expression& right) {
  return left.value.index() == right.value.index() &&
         std::visit(
             [&]<class Value>(const Value& value) {
               const auto& other = std::get<Value>(right.value);
               if constexpr (std::is_arithmetic_v<Value>) return value == other;
               if constexpr (std::is_same_v<Value, String>) return value.content[0].text() == other.content[0].text();
               if constexpr (std::is_same_v<Value, Address>)
                 return dotted(value.target->path) == dotted(other.target->path);
               return false;
             },
             left.value);
}

/// The flow itself, one of its labels, or one of its stitches or knots.
Place* find_directly_in(const FlowNames& scope, std::string_view name) {
  if (scope.flow->name.text == name) return scope.flow;
  Place* label = lookup(scope.labels, name);
  return label != nullptr ? label : lookup(scope.children, name);
}

}  // namespace

std::span<const Builtin> builtins() {
  static constexpr std::array<Builtin, 22> all{{
      {"CHOICE_COUNT", Command::ChoiceCount, 0},
      {"TURNS", Command::Turns, 0},
      {"TURNS_SINCE", Command::TurnsSince, 1},
      {"READ_COUNT", Command::ReadCount, 1},
      {"RANDOM", Command::Random, 2},
      {"SEED_RANDOM", Command::SeedRandom, 1},
      {"MIN", Operator::Min, 2},
      {"MAX", Operator::Max, 2},
      {"POW", Operator::Pow, 2},
      {"FLOOR", Operator::Floor, 1},
      {"CEILING", Operator::Ceiling, 1},
      {"INT", Operator::ToInt, 1},
      {"FLOAT", Operator::ToFloat, 1},
      {"_", Operator::Negate, 1},
      {"LIST_MIN", Operator::ListMin, 1},
      {"LIST_MAX", Operator::ListMax, 1},
      {"LIST_ALL", Operator::ListAll, 1},
      {"LIST_COUNT", Operator::ListCount, 1},
      {"LIST_VALUE", Operator::ListValue, 1},
      {"LIST_INVERT", Operator::ListInvert, 1},
      {"LIST_RANGE", Command::ListRange, 3},
      {"LIST_RANDOM", Command::ListRandom, 1},
  }};
  return all;
}

const Builtin* find_builtin(std::string_view name) {
  const auto found = std::ranges::find(builtins(), name, &Builtin::name);
  return found == builtins().end() ? nullptr : &*found;
}

std::string_view describe(const Place& place) {
  constexpr std::array<std::string_view, 5> kinds{"story", "knot", "stitch", "choice", "gather"};
  const Flow* flow = as_flow(&place);
  return flow != nullptr && flow->function ? "function" : kinds.at(static_cast<std::size_t>(place.kind));
}

Names::Names(Flow& story, Context& context) : context_(context), story_(&flows_[&story]) {
  declare_flow(story, nullptr);
  for (const Claim& claim : claims_) check(claim);
}

Place* Names::find_place(std::string_view name, const FlowNames& from) {
  for (const FlowNames* scope = &from; scope != nullptr; scope = scope->parent) {
    if (Place* place = find_directly_in(*scope, name)) return place;
    if (Place* place = lookup(scope->stitch_labels, name)) return place;
  }
  return nullptr;
}

Place* Names::find_place(Path path, const FlowNames& from) const {
  Place* place = find_place(path.front().text, from);
  for (const Name& name : path.subspan(1)) {
    if (as_flow(place) == nullptr) return nullptr;
    const FlowNames& scope = of(*as_flow(place));
    place = lookup(scope.children, name.text);
    if (place == nullptr) place = lookup(scope.labels, name.text);
    if (place == nullptr) place = lookup(scope.stitch_labels, name.text);
  }
  return place;
}

Variable* Names::find_variable(std::string_view name, const FlowNames& from) const {
  Variable* local = lookup(from.variables, name);
  return local != nullptr ? local : lookup(story_->variables, name);
}

std::span<const ListItem* const> Names::find_items(Path path) const {
  if (path.size() == 1) {
    const auto found = items.find(path.front().text);
    if (found != items.end()) return found->second;
  } else if (const auto found = qualified_items_.find(dotted(path)); found != qualified_items_.end()) {
    return {&found->second, 1};
  }
  return {};
}

FlowNames& Names::declare_flow(Flow& flow, const FlowNames* parent) {
  FlowNames& scope = flows_[&flow];
  scope.flow = &flow;
  scope.parent = parent;
  scope.has_ref_parameter = std::ranges::any_of(flow.parameters, &Parameter::by_reference);
  for (const Parameter& parameter : flow.parameters) {
    declare_variable({Variable::Kind::Parameter, parameter.name, &parameter, true}, scope);
    claims_.push_back({parameter.name, "parameter", Rank::Local, &scope});
  }
  for_each_item(flow.body, [&](const Item& item) { declare_item(item, scope); });
  for (Flow* child : flow.children) {
    const auto [first, fresh] = scope.children.emplace(child->name.text, child);
    if (fresh) {
      claims_.push_back(
          {child->name, describe(*child), child->kind == Place::Kind::Knot ? Rank::Knot : Rank::Stitch, &scope});
    } else {
      report_repeat(child->name, first->second->name);
    }
    const FlowNames& inner = declare_flow(*child, &scope);
    if (flow.kind == Place::Kind::Knot) scope.stitch_labels.insert(inner.labels.begin(), inner.labels.end());
  }
  return scope;
}

void Names::declare_item(const Item& item, FlowNames& scope) {
  if (Point* point = item.point(); point != nullptr && !point->name.text.empty()) {
    const auto [first, fresh] = scope.labels.emplace(point->name.text, point);
    if (!fresh) report_repeat(point->name, first->second->name);
    claims_.push_back({point->name, "label", Rank::Label, &scope});
  } else if (const Assignment* assignment = item.node<Assignment>(); assignment != nullptr && assignment->declares) {
    declare_variable({Variable::Kind::Temporary, assignment->variable}, scope);
    claims_.push_back({assignment->variable, "temporary", Rank::Local, &scope});
  } else if (const Declaration* declared = item.node<Declaration>()) {
    declare(*declared, scope);
  }
}

void Names::declare(const Declaration& declared, FlowNames& scope) {
  const Name name = declared.name;
  switch (declared.kind) {
  case Declaration::Kind::Variable:
    declare_variable({Variable::Kind::Global, name}, *story_);
    globals.push_back(&declared);
    claims_.push_back({name, "VAR", Rank::Global, &scope});
    break;
  case Declaration::Kind::List:
    declare_variable({Variable::Kind::List, name}, *story_);
    if (!lists.emplace(name.text, &declared).second) break;
    globals.push_back(&declared);
    claims_.push_back({name, "LIST", Rank::Global, &scope});
    for (const ListItem& item : declared.items) {
      const std::string_view qualified = context_.arena.keep(fmt::format("{}.{}", name.text, item.name.text));
      if (qualified_items_.emplace(qualified, &item).second) {
        items[item.name.text].push_back(&item);
        claims_.push_back({item.name, "list item", Rank::ListItem, &scope});
      } else {
        context_.report.error(name.at, "the LIST '{}' has two items called '{}'; rename one", name.text,
                              item.name.text);
      }
    }
    break;
  case Declaration::Kind::Constant:
    declare_constant(declared);
    claims_.push_back({name, "CONST", Rank::Global, &scope});
    break;
  case Declaration::Kind::External:
    if (const auto [first, fresh] = externals.emplace(name.text, &declared); !fresh)
      report_repeat(name, first->second->name);
    break;
  }
}

void Names::declare_variable(Variable variable, FlowNames& scope) {
  const auto [first, fresh] = scope.variables.emplace(variable.name.text, context_.arena.make(variable));
  if (!fresh) report_repeat(variable.name, first->second->name);
}

void Names::declare_constant(const Declaration& constant) {
  const Declaration* earlier = std::exchange(constants[constant.name.text], &constant);
  if (earlier == nullptr || same_constant(*earlier->value, *constant.value)) return;
  context_.report.error(constant.name.at, "the CONST '{}' has another value on {}; make them equal, or rename one",
                        constant.name.text, context_.report.mention(earlier->name.at, constant.name.at));
}

void Names::report_repeat(Name name, Name first) {
  const std::string& file = context_.files[name.at.file].name();
  if (name.at.file != first.at.file && file == context_.files[first.at.file].name()) {
    context_.report.error(name.at, "'{}' is declared twice because {} is included twice; remove one INCLUDE", name.text,
                          file);
  } else {
    context_.report.error(name.at, "'{}' is already declared on {}; rename or remove one of them", name.text,
                          context_.report.mention(first.at, name.at));
  }
}

void Names::check(const Claim& claim) {
  const Name name = claim.name;
  // `LIST_RANGE` is the one built-in name that ink lets a story declare, though calls still reach the built-in.
  if (is_reserved(name.text) || (find_builtin(name.text) != nullptr && name.text != "LIST_RANGE")) {
    context_.report.error(name.at, "'{}' is a {} of ink; give the {} another name", name.text,
                          is_reserved(name.text) ? "keyword" : "built-in function", claim.what);
    return;
  }
  const auto clash = [&](Name other, std::string_view what) {
    if (other.at == name.at) return;
    context_.report.error(name.at, "the {} '{}' has the name of the {} on {}; rename one of them", claim.what,
                          name.text, what, context_.report.mention(other.at, name.at));
  };

  const Flow* knot = lookup(story_->children, name.text);
  if (knot != nullptr && knot->kind == Place::Kind::Knot) clash(knot->name, describe(*knot));
  if (claim.rank < Rank::ListItem) return;
  if (const Declaration* list = lookup(lists, name.text)) clash(list->name, "LIST");
  if (claim.rank < Rank::Global) return;
  if (const auto found = items.find(name.text); found != items.end()) clash(found->second.front()->name, "list item");
  if (claim.rank < Rank::Stitch) return;
  const Variable* global = lookup(story_->variables, name.text);
  if (global != nullptr && global->kind == Variable::Kind::Global) clash(global->name, "VAR");
  if (const Place* place = rival_place(claim)) clash(place->name, describe(*place));
}

/// A place that the same word would name from where the claim is.
const Place* Names::rival_place(const Claim& claim) {
  if (claim.rank == Rank::Local) {
    const Place* place = find_place(claim.name.text, *claim.scope);
    // Ink lets a parameter have the name of its own stitch.
    const Variable* variable = lookup(claim.scope->variables, claim.name.text);
    return place == claim.scope->flow && variable->kind == Variable::Kind::Parameter ? nullptr : place;
  }
  for (const FlowNames* scope = claim.scope; claim.rank == Rank::Label && scope != nullptr; scope = scope->parent) {
    const Place* place = find_directly_in(*scope, claim.name.text);
    if (place != nullptr && place->name.at != claim.name.at) return place;
  }
  return nullptr;
}

}  // namespace troupe::compiler
