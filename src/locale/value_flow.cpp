#include "locale/value_flow.hpp"

#include <algorithm>
#include <ranges>

#include <boost/pending/disjoint_sets.hpp>
#include <fmt/format.h>

#include "story/utf8.hpp"

namespace troupe::locale {

using story::Command;
using story::ContainerId;
using story::Operator;
using story::Spot;

/// Runs each container once with a stack of expressions in place of values, and links each holder to its sources.
class ValueFlow::Builder {
public:
  explicit Builder(ValueFlow& flow)
      : flow_(flow),
        program_(flow.program_),
        layout_(program_.layout),
        sources_(program_.lists.list_count()),
        captures_(layout_.size(), reader_) {}

  void run() {
    for (ContainerId id = 0; id < layout_.size(); ++id) read_container(id);
    flow_.printed_ = sources_of(reader_);
    flow_.joined_ = sources_of(joiner_);

    boost::disjoint_sets_with_storage<> sets(sources_.size());
    for (Holder holder = 0; holder < sources_.size(); ++holder) {
      if (holder == reader_ || holder == joiner_) continue;
      for (const Holder source : sources_[holder]) sets.union_set(holder, source);
    }
    for (const auto& [function, inner] : prints_) sets.union_set(function, inner);
    for (Holder holder = 0; holder < sources_.size(); ++holder)
      flow_.groups_.push_back(static_cast<Holder>(sets.find_set(holder)));
  }

private:
  Holder add_holder() {
    sources_.emplace_back();
    return static_cast<Holder>(sources_.size() - 1);
  }

  void link(Holder from, Holder to) {
    if (from != none && to != none) sources_[to].push_back(from);
  }

  [[nodiscard]] std::vector<bool> sources_of(Holder sink) const {
    std::vector<bool> reached(sources_.size());
    for (std::vector<Holder> due{sink}; !due.empty();) {
      const Holder holder = due.back();
      due.pop_back();
      if (reached[holder]) continue;
      reached[holder] = true;
      due.insert(due.end(), sources_[holder].begin(), sources_[holder].end());
    }
    return reached;
  }

  Holder named(ContainerId scope, std::string_view name) {
    const auto [known, added] = flow_.named_.try_emplace({scope, name});
    return added ? known->second = add_holder() : known->second;
  }

  Holder variable(std::string_view name) {
    if (program_.globals.find(name) != none) return named(none, name);
    const story::ItemId item = program_.lists.find_item(name);
    return item != none ? items_of(program_.lists.item(item).list) : named(layout_[at_.container].scope, name);
  }

  void push(Expression expression) {
    constexpr std::size_t longest = 100;
    if (const std::string_view kept = story::first_code_points(expression.ink, longest); kept != expression.ink)
      expression.ink = std::string(kept) + "...";
    stack_.push_back(std::move(expression));
  }

  Expression pop() {
    if (stack_.empty()) return {};
    Expression top = std::move(stack_.back());
    stack_.pop_back();
    return top;
  }

  std::vector<Expression> pop(std::size_t count) {
    std::vector<Expression> popped(std::min(count, stack_.size()));
    for (Expression& one : std::views::reverse(popped)) one = pop();
    return popped;
  }

  /// Pushes `name(operands)`, whose value may be made of the first `passed` of them.
  Expression& push_call(std::string_view name, const std::vector<Expression>& operands, std::size_t passed) {
    Expression made{.holder = passed > 0 ? add_holder() : none};
    std::vector<std::string_view> inks;
    for (const Expression& operand : operands) {
      if (inks.size() < passed) link(operand.holder, made.holder);
      inks.emplace_back(operand.ink);
      made.calls |= operand.calls;
      if (made.name.empty()) made.name = operand.name;
    }
    const bool infix = inks.size() == 2 && (name.size() <= 2 && name != "L^");
    made.ink = infix ? fmt::format("({} {} {})", inks[0], name, inks[1])
                     : fmt::format("{}({})", name == "_" ? "-" : name, fmt::join(inks, ", "));
    push(std::move(made));
    return stack_.back();
  }

  void read_container(ContainerId id) {
    stack_.clear();
    open_.assign(1, {layout_[id].index == none && id != 0 ? captures_[layout_[id].parent] : captures_[id]});
    captures_[id] = open_.back().holder;
    evaluating_ = false;
    const std::span<const story::Node> content = layout_[id].container->content;
    for (at_ = {id, 0}; at_.index < content.size(); ++at_.index)
      std::visit([&](const auto& node) { read(node); }, content[at_.index].value);
  }

  void read(const story::Container* /*inner*/) { captures_[layout_.container_at(at_)] = open_.back().holder; }
  void read(const story::WholeTag& /*tag*/) {}
  void read(bool value) { push({.ink = fmt::to_string(value)}); }
  void read(std::int32_t value) { push({.ink = fmt::to_string(value)}); }
  void read(float value) { push({.ink = fmt::to_string(value)}); }

  void read(const story::Text& node) {
    if (!evaluating_) {
      if (open_.size() > 1 && open_.back().text.empty()) open_.back().text = node.text;
      return;
    }
    const story::ListId list = program_.lists.find_list(node.text);  // Only `ListFromInt` takes a bare text.
    push({.holder = list == none ? none : items_of(list), .ink = std::string(node.text.substr(0, 400))});
  }

  void read(const story::VariableRead& node) {
    const bool is_item = program_.globals.find(node.name) == none && program_.lists.find_item(node.name) != none;
    push({variable(node.name), std::string(node.name), is_item ? "" : std::string(node.name), !is_item});
  }

  void read(const story::VariablePointer& node) {
    push({variable(node.name), std::string(node.name), std::string(node.name), false, true});
  }

  void read(const story::CountRead& /*node*/) {
    const std::string label(layout_.label(program_.target_of(at_)));
    push({.ink = label.empty() ? "visits" : label, .name = label});
  }

  void read(const story::DivertTarget& /*node*/) {
    const ContainerId target = program_.target_of(at_);
    const std::string label(target != none ? layout_.label(target) : "");
    if (!label.empty()) {
      for (const Holder parameter : parameters_of(target)) link(any_argument_, parameter);
      if (layout_[target].scope == target) link(named(target, ""), any_result_);
    }
    push({.ink = "-> " + label, .name = label});
  }

  void read(const story::ListLiteral* list) {
    Expression made{.holder = add_holder()};
    for (const auto& [name, value] : list->items) {
      link(items_of(program_.lists.item(program_.lists.find_item(name)).list), made.holder);
      made.ink += (made.ink.empty() ? "" : ", ") + name;
    }
    for (const std::string& name : list->origins) link(items_of(program_.lists.find_list(name)), made.holder);
    made.ink = '(' + made.ink + ')';
    push(std::move(made));
  }

  void read(const story::Assignment& node) { link(pop().holder, variable(node.name)); }

  void read(const story::ChoicePoint& choice) {
    if ((choice.flags & story::ChoicePoint::Condition) != 0) pop();
    for (const Expression& text : pop(stack_.size())) link(text.holder, reader_);
  }

  /// In the order written.
  std::vector<Holder> parameters_of(ContainerId target) {
    std::vector<Holder> parameters;
    for (std::uint32_t index = program_.parameter_count(target); index-- > 0;)
      parameters.push_back(
          named(layout_[target].scope, layout_[target].container->node<story::Assignment>(index)->name));
    return parameters;
  }

  void read(const story::Divert& divert) {
    using Kind = story::Divert::Kind;
    if (divert.conditional) pop();
    if (divert.through_variable) {
      if (divert.target == story::made_names::text_return) return;
      pass_to_anything();
      if (divert.kind == Kind::Function)
        push({any_result_, std::string(divert.target) + "(...)", std::string(divert.target), false, false, true});
      return;
    }
    const bool external = divert.kind == Kind::External;
    const ContainerId target = external ? layout_.child(0, divert.target) : program_.target_of(at_);
    const std::vector<Holder> parameters = target != none ? parameters_of(target) : std::vector<Holder>();
    const std::vector<Expression> arguments = pop(external ? divert.external_arguments : parameters.size());
    for (std::size_t index = 0; index < std::min(arguments.size(), parameters.size()); ++index) {
      link(arguments[index].holder, parameters[index]);
      if (arguments[index].is_reference) link(parameters[index], arguments[index].holder);
    }
    if (!external && divert.kind != Kind::Function) return;
    const std::string_view name = external || target == none ? divert.target : layout_.label(target);
    Expression& result = push_call(name, arguments, external ? arguments.size() : 0);
    result.name = name;
    result.calls = true;
    if (target == none) return;
    if (result.holder == none) result.holder = add_holder();
    link(named(target, ""), result.holder);
    note_print(result.holder);
  }

  void pass_to_anything() {
    for (const Expression& argument : stack_) link(argument.holder, any_argument_);
  }

  /// What a function prints is part of the slot that calls it.
  void note_print(Holder holder) {
    const ContainerId scope = layout_[at_.container].scope;
    if (holder != none && program_.containers[scope].called) prints_.emplace_back(named(scope, ""), holder);
  }

  void read(Operator op) {
    const bool unary = op >= Operator::Not;
    const std::vector<Expression> operands = pop(unary ? 1 : 2);
    const bool keeps_left = op == Operator::Subtract || op == Operator::Intersect || op == Operator::ListMin ||
                            op == Operator::ListMax || op == Operator::ListAll || op == Operator::ListInvert;
    const Holder result = push_call(spelling(op), operands, op == Operator::Add ? 2 : keeps_left ? 1 : 0).holder;
    if (op == Operator::Add) link(result, joiner_);
  }

  void read(Command command) {
    switch (command) {
    case Command::BeginEval:
      if (open_.size() == 1) stack_.clear();
      evaluating_ = true;
      break;
    case Command::EndEval:
      evaluating_ = false;
      if (!stack_.empty()) flow_.expressions_[layout_.number(at_)] = stack_.back();
      break;
    case Command::BeginString:
      evaluating_ = false;
      open_.push_back({flow_.strings_[layout_.number(at_)] = add_holder(), stack_.size()});
      break;
    case Command::BeginTag: open_.push_back({none, stack_.size()}); break;
    case Command::EndString:
    case Command::EndTag: end_capture(command == Command::EndString); break;
    case Command::Output: {
      const Holder printed = (flow_.expressions_[layout_.number(at_)] = pop()).holder;
      link(printed, open_.back().holder);
      note_print(printed);
      break;
    }
    case Command::Return: link(pop().holder, named(layout_[at_.container].scope, "")); break;
    case Command::TunnelReturn: pass_to_anything(); break;
    case Command::Duplicate: push(stack_.empty() ? Expression() : stack_.back()); break;
    case Command::Pop: pop(); break;
    case Command::Void:
    case Command::VisitIndex: push({}); break;
    case Command::ChoiceCount: push_call("CHOICE_COUNT", {}, 0); break;
    case Command::Turns: push_call("TURNS", {}, 0); break;
    case Command::TurnsSince: push_call("TURNS_SINCE", pop(1), 0); break;
    case Command::ReadCount: push_call("READ_COUNT", pop(1), 0); break;
    case Command::SeedRandom: push_call("SEED_RANDOM", pop(1), 0); break;
    case Command::Random: push_call("RANDOM", pop(2), 0).name = "random"; break;
    case Command::Shuffle: push_call("shuffle", pop(2), 0); break;
    case Command::ListFromInt: push_call("LIST_ITEM", pop(2), 1); break;
    case Command::ListRange: push_call("LIST_RANGE", pop(3), 1); break;
    case Command::ListRandom: push_call("LIST_RANDOM", pop(1), 1); break;
    case Command::Glue:
    case Command::Nop:
    case Command::Thread:
    case Command::Done:
    case Command::End: break;
    }
  }

  void end_capture(bool is_string) {
    if (open_.size() == 1) return;
    const Capture ended = open_.back();
    open_.pop_back();
    stack_.resize(std::min(stack_.size(), ended.operands));
    if (!is_string) return;
    evaluating_ = true;
    flow_.literals_.insert(ended.text);
    push({.holder = ended.holder, .ink = fmt::format("\"{}\"", ended.text.substr(0, 400))});
  }

  /// Where what is printed goes: to the reader, into a string, or for a tag nowhere.
  struct Capture {
    Holder holder;
    std::size_t operands = 0;
    std::string_view text = {};
  };

  ValueFlow& flow_;
  const story::Program& program_;
  const story::Layout& layout_;
  std::vector<std::vector<Holder>> sources_;  // By holder.
  Holder reader_ = add_holder();
  Holder joiner_ = add_holder();
  Holder any_argument_ = add_holder();  // Of a divert or call through a variable.
  Holder any_result_ = add_holder();
  std::vector<Holder> captures_;  // By container.
  std::vector<std::pair<Holder, Holder>> prints_;

  Spot at_;
  std::vector<Expression> stack_;
  std::vector<Capture> open_;
  bool evaluating_ = false;
};

ValueFlow::ValueFlow(const story::Program& program) : program_(program) { Builder(*this).run(); }

const Expression* ValueFlow::expression_at(Spot spot) const {
  const auto found = expressions_.find(program_.layout.number(spot));
  return found != expressions_.end() ? &found->second : nullptr;
}

Holder ValueFlow::string_at(Spot spot) const { return strings_.at(program_.layout.number(spot)); }

Holder ValueFlow::result_of(ContainerId function) const {
  const auto found = named_.find(Name{function, ""});
  return found != named_.end() ? found->second : none;
}

bool ValueFlow::has_temporary(ContainerId scope, std::string_view name) const {
  return !name.empty() && named_.contains(Name{scope, name});
}

}  // namespace troupe::locale
