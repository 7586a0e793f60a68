#include "compiler/resolve.hpp"

#include <unordered_set>

#include "compiler/unknown_names.hpp"

namespace troupe::compiler {
namespace {

std::string count_of_arguments(std::size_t count) { return fmt::format("{} argument{}", count, count == 1 ? "" : "s"); }

/// Goes through the story in the order that it is emitted, which decides whether `-> x` sees a variable `x`.
class Resolver {
public:
  Resolver(const Names& names, Context& context) : names_(names), report_(context.report) {}

  void resolve_story(Flow& story) {
    resolve_flow(story);
    // First values are computed apart from the story, when every name has been declared.
    for (const auto& [declared, scope] : initial_values_) {
      scope_ = scope;
      resolve(*declared->value);
      const Reference* reference = std::get_if<Reference>(&declared->value->value);
      if (reference != nullptr && reference->constant == nullptr && names_.find_items(reference->path).empty()) {
        report_.error(declared->value->at,
                      "a VAR cannot start as another variable or a read count; use a CONST, or set "
                      "it with '~ {} = {}'",
                      declared->name.text, dotted(reference->path));
      }
    }
  }

private:
  enum class Use : std::uint8_t { Divert, Call, Address };

  void resolve_flow(Flow& flow) {
    if (flow.function && flow.kind == Place::Kind::Stitch) {
      report_.error(flow.name.at, "a stitch cannot be a function; write '== function {} =='", flow.name.text);
    }
    scope_ = &names_.of(flow);
    resolve(flow.body);
    for (Flow* child : flow.children) {
      if (flow.function) refuse_in_function(child->name.at, "a stitch", flow);
      resolve_flow(*child);
    }
  }

  void refuse_in_function(Location at, std::string_view what, const Flow& function) {
    report_.error(at, "a function cannot hold {}; make '{}' a knot, and enter it as a tunnel", what,
                  function.name.text);
  }

  void unknown(Path path, Wanted wanted) { report_unknown(path, wanted, *scope_, names_, report_); }

  // Items.

  void resolve(Block block) {
    for (Item& item : block) std::visit([&](auto& node) { visit(node, item.at); }, item.value);
  }

  void visit(Weave& weave, Location /*at*/) { resolve(weave.content); }
  void visit(Discard& discard, Location /*at*/) { resolve(*discard.call); }
  void visit(Todo& todo, Location at) { report_.add(Severity::Todo, at, std::string(todo.note)); }

  void visit(Print& print, Location /*at*/) {
    resolve(*print.value);
    const Reference* reference = std::get_if<Reference>(&print.value->value);
    const Flow* flow = reference != nullptr ? as_flow(reference->counted) : nullptr;
    if (flow != nullptr && flow->function) {
      report_.warning(print.value->at, "this prints how often '{0}' has run; to call it, write '{0}()'",
                      flow->name.text);
    }
  }

  void visit(Return& result, Location at) {
    const Flow& flow = *scope_->flow;
    if (flow.kind != Place::Kind::Story && !flow.function) {
      report_.error(at, "only a function can return; write '== function {} ==', or leave a tunnel with '->->'",
                    flow.name.text);
    }
    if (result.value != nullptr) resolve(*result.value);
  }

  void visit(Divert& divert, Location at) {
    if (divert.target == nullptr) return;
    if (scope_->flow->function) refuse_in_function(at, "a divert", *scope_->flow);
    resolve_target(*divert.target, Use::Divert);
    if (divert.kind == Divert::Kind::TunnelReturn) refuse_ending(*divert.target);
  }

  void visit(Assignment* assignment, Location /*at*/) {
    Variable* variable = names_.find_variable(assignment->variable.text, *scope_);
    if (variable == nullptr) {
      unknown({&assignment->variable, 1}, Wanted::Variable);
    } else if (assignment->declares) {
      variable->passed = true;
    } else {
      // This takes in the temporaries outside any knot, which ink assigns to as if they were globals.
      assignment->global = variable == lookup(names_.story().variables, variable->name.text);
    }
    resolve(*assignment->value, assignment->op ? Operand::Yes : Operand::No);
  }

  void visit(Declaration* declared, Location /*at*/) {
    if (declared->value != nullptr) initial_values_.emplace_back(declared, scope_);
    if (declared->kind <= Declaration::Kind::List) lookup(names_.story().variables, declared->name.text)->passed = true;
  }

  void visit(Choice* choice, Location at) {
    if (scope_->flow->function) refuse_in_function(at, "a choice", *scope_->flow);
    resolve(choice->start);
    resolve(choice->offered);
    for (Expression& condition : choice->conditions) resolve(condition, Operand::Yes);
    resolve(choice->chosen);
  }

  void visit(Sequence* sequence, Location /*at*/) {
    for (const Block element : sequence->elements) resolve(element);
  }

  void visit(Conditional* conditional, Location /*at*/) {
    if (conditional->subject != nullptr) resolve(*conditional->subject, Operand::Yes);
    for (const Branch& branch : conditional->branches) {
      if (branch.expression != nullptr) resolve(*branch.expression, Operand::Yes);
      for (const Item& item : branch.content) {
        if (item.text().starts_with("else:"))
          report_.warning(item.at, "this is printed as text; for a branch, write '- else:'");
      }
      resolve(branch.content);
    }
  }

  // Expressions.

  /// Whether the value is computed with or tested, which makes no sense for a divert target.
  enum class Operand : bool { No, Yes };

  void resolve(Expression& expression, Operand operand = Operand::No) {
    const Address* address = std::get_if<Address>(&expression.value);
    if (address != nullptr && operand == Operand::Yes) {
      report_.error(expression.at,
                    "a divert target can only be compared with another, by '==' or '!='; for the read "
                    "count, write '{}' without the arrow",
                    dotted(address->target->path));
    }
    std::visit([&](auto& node) { visit(node, expression.at); }, expression.value);
  }

  void visit(String& string, Location /*at*/) { resolve(string.content); }
  void visit(Unary& unary, Location /*at*/) { resolve(*unary.operand, Operand::Yes); }
  void visit(Step& /*step*/, Location at) { report_.error(at, "'++' and '--' need a '~' line of their own"); }

  void visit(Chain& chain, Location at) {
    const Operator first = chain.operators[0];
    const Unary* prefix = std::get_if<Unary>(&chain.operands[0].value);
    if (first == Operator::Has && prefix != nullptr && prefix->op == Operator::Not) {
      report_.error(at, "this 'not' applies to the left side alone; write 'not (a ? b)' or 'a !? b'");
    }
    const bool compares_targets = (first == Operator::Equal || first == Operator::NotEqual) &&
                                  chain.operands[0].is<Address, Reference>() &&
                                  chain.operands[1].is<Address, Reference>();
    for (std::size_t index = 0; index < chain.operands.size(); ++index) {
      resolve(chain.operands[index], compares_targets && index < 2 ? Operand::No : Operand::Yes);
    }
  }

  void visit(Reference& reference, Location /*at*/) {
    const Path path = reference.path;
    if (const Declaration* constant = path.size() == 1 ? lookup(names_.constants, path[0].text) : nullptr) {
      reference.constant = constant->value;
    } else if (find_item(path) != nullptr) {
      // The runtime finds list items by name, as it does variables.
    } else if (Place* place = names_.find_place(path, *scope_)) {
      place->count_visits = true;
      reference.counted = place;
    } else if (path.size() > 1 || names_.find_variable(path[0].text, *scope_) == nullptr) {
      unknown(path, Wanted::Value);
    }
  }

  void visit(ListValue& list, Location /*at*/) {
    std::unordered_set<const ListItem*> seen;
    for (ListValue::Member& member : list.members) {
      const ListItem* item = find_item(member.path);
      if (item == nullptr) {
        unknown(member.path, Wanted::ListItem);
      } else if (seen.insert(item).second) {
        member.item = item;
      } else {
        report_.warning(member.path[0].at, "'{}' is already in this list; remove one", dotted(member.path));
      }
    }
  }

  const ListItem* find_item(Path path) {
    const auto items = names_.find_items(path);
    if (items.size() > 1) {
      report_.error(path[0].at, "more than one LIST has an item '{0}'; write '{1}.{0}' or '{2}.{0}'", path[0].text,
                    items[0]->list, items[1]->list);
    }
    return items.empty() ? nullptr : items[0];
  }

  void visit(Address& address, Location /*at*/) { resolve_address(*address.target, true); }

  /// Whoever holds a divert target may ask for its counts, so they are kept.
  void resolve_address(Target& target, bool count_visits) {
    resolve_target(target, Use::Address);
    refuse_ending(target);
    const Name name = target.path[0];
    if (target.kind == Target::Kind::Variable) {
      report_.error(name.at, "'{}' is a variable that already holds a target; remove the '->' before it", name.text);
    }
    if (target.place == nullptr) return;
    target.place->count_turns = true;
    target.place->count_visits = target.place->count_visits || count_visits;
    const Flow* flow = as_flow(target.place);
    if (flow != nullptr && names_.of(*flow).has_ref_parameter) {
      report_.error(name.at, "'{}' has a 'ref' parameter, so it cannot be a value; call it by name", flow->name.text);
    }
  }

  void refuse_ending(const Target& target) {
    if (target.kind != Target::Kind::End && target.kind != Target::Kind::Done) return;
    report_.error(target.path[0].at, "{0} is not a place; name a knot that holds '-> {0}'", target.path[0].text);
  }

  void visit(Call& call, Location at) {
    Target& target = *call.target;
    const std::string_view name = target.path[0].text;
    if (const Builtin* builtin = find_builtin(name)) {
      target.kind = Target::Kind::Builtin;
      check_count(target, builtin->parameters);
      for (Expression& argument : target.arguments) resolve_builtin_argument(*builtin, argument);
    } else if (names_.lists.contains(name)) {
      target.kind = Target::Kind::List;
      if (target.arguments.size() > 1) report_.error(at, "write '{0}(n)' for one item, or '{0}()' for none", name);
      for (Expression& argument : target.arguments) resolve(argument);
    } else {
      resolve_target(target, Use::Call);
    }
  }

  void resolve_builtin_argument(const Builtin& builtin, Expression& argument) {
    const auto is = [&](Command command) { return builtin.word == decltype(builtin.word)(command); };
    if (is(Command::TurnsSince) && argument.is<Address>()) {
      resolve_address(*std::get<Address>(argument.value).target, false);
      return;
    }
    resolve(argument);
    if (is(Command::TurnsSince) || is(Command::ReadCount)) {
      const Reference* reference = std::get_if<Reference>(&argument.value);
      if (reference != nullptr ? reference->counted != nullptr : !argument.is<Address>()) {
        report_.error(argument.at, "{0} takes a divert target; write '{0}(-> {1})'", builtin.name,
                      reference != nullptr ? dotted(reference->path) : "knot");
      }
    } else if ((is(Command::Random) || is(Command::SeedRandom)) && argument.is<float, bool>()) {
      report_.error(argument.at, "{} takes whole numbers", builtin.name);
    }
  }

  // Diverts and calls.

  void resolve_target(Target& target, Use use) {
    const Name name = target.path[0];
    const bool simple = target.path.size() == 1;
    if (simple && (name.text == "END" || name.text == "DONE")) {
      target.kind = name.text == "END" ? Target::Kind::End : Target::Kind::Done;
      return;
    }
    if (const Variable* variable = declared_variable(name.text)) {
      target.kind = Target::Kind::Variable;
      if (variable->parameter != nullptr && !variable->parameter->divert) {
        report_.error(variable->name.at, "'{0}' is used as a divert target on {1}; declare it as '-> {0}'", name.text,
                      report_.mention(name.at, variable->name.at));
      }
    } else {
      target.place = names_.find_place(target.path, *scope_);
    }

    const Declaration* external = simple ? lookup(names_.externals, name.text) : nullptr;
    const Flow* flow = as_flow(target.place);
    if (external != nullptr ? use != Use::Call : use == Use::Divert && flow != nullptr && flow->function) {
      report_.error(name.at, "'{0}' is a function; call it, as in '~ {0}()'", dotted(target.path));
    } else if (use == Use::Call && flow != nullptr && !flow->function) {
      report_.error(name.at, "'{0}' is a {1} and not a function; divert to it, or declare it as '== function {0} =='",
                    name.text, describe(*flow));
    } else if (external != nullptr) {
      target.kind = Target::Kind::External;
      check_count(target, external->parameters.size());
    } else if (target.kind == Target::Kind::Place && target.place == nullptr) {
      unknown(target.path, use == Use::Call ? Wanted::Function : Wanted::Place);
    }
    resolve_arguments(target, use);
  }

  [[nodiscard]] const Variable* declared_variable(std::string_view name) const {
    for (const FlowNames* scope : {scope_, &names_.story()}) {
      const Variable* variable = lookup(scope->variables, name);
      if (variable != nullptr && variable->passed) return variable;
    }
    return nullptr;
  }

  void check_count(const Target& target, std::size_t parameters) {
    if (target.arguments.size() == parameters) return;
    report_.error(target.path[0].at, "'{}' takes {}, and is given {}", dotted(target.path),
                  count_of_arguments(parameters), target.arguments.size());
  }

  void resolve_arguments(Target& target, Use use) {
    const Flow* flow = as_flow(target.place);
    const std::span<const Parameter> parameters = flow != nullptr ? flow->parameters : std::span<const Parameter>();
    if (use != Use::Address) {
      if (target.place != nullptr) check_count(target, parameters.size());
    } else if (!target.arguments.empty()) {
      report_.error(target.arguments[0].at, "a divert target cannot hold arguments; give them where it is diverted to");
    }
    for (std::size_t index = 0; index < target.arguments.size(); ++index) {
      resolve_argument(target.arguments[index], index < parameters.size() ? parameters[index] : Parameter());
    }
  }

  void resolve_argument(Expression& argument, const Parameter& parameter) {
    Reference* reference = std::get_if<Reference>(&argument.value);
    const bool names_place = reference != nullptr && (parameter.divert || parameter.by_reference) &&
                             names_.find_place(reference->path, *scope_) != nullptr;
    if (parameter.divert && (names_place || !argument.is<Reference, Address>())) {
      report_.error(argument.at, "the parameter '{}' takes a divert target; write '-> {}'", parameter.name.text,
                    names_place ? dotted(reference->path) : "knot");
    }
    if (!parameter.by_reference) {
      resolve(argument);
    } else if (reference == nullptr || names_place || reference->path.size() > 1) {
      report_.error(argument.at, "the parameter '{}' is a 'ref'; give it a variable", parameter.name.text);
    } else {
      reference->by_reference = true;
      if (names_.find_variable(reference->path[0].text, *scope_) == nullptr) unknown(reference->path, Wanted::Variable);
    }
  }

  /// Everything else names nothing.
  void visit(const auto& /*node*/, Location /*at*/) {}

  const Names& names_;
  Reporter& report_;
  const FlowNames* scope_ = nullptr;
  std::vector<std::pair<const Declaration*, const FlowNames*>> initial_values_;
};

}  // namespace

void resolve(Flow& story, const Names& names, Context& context) { Resolver(names, context).resolve_story(story); }

}  // namespace troupe::compiler
