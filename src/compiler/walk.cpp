#include "compiler/walk.hpp"

namespace troupe::compiler {
namespace {

/// Lists what a node holds. It goes down through expressions, and stops at blocks.
struct Parts {
  const std::function<void(Block&)>& on_block;
  bool found_call = false;

  void operator()(Expression* expression) {
    if (expression != nullptr) std::visit(*this, expression->value);
  }
  void operator()(std::span<Expression> expressions) {
    for (Expression& expression : expressions) (*this)(&expression);
  }
  void operator()(Target* target) {
    if (target != nullptr) (*this)(target->arguments);
  }

  void operator()(String& string) { on_block(string.content); }
  void operator()(Address& address) { (*this)(address.target); }
  void operator()(Unary& unary) { (*this)(unary.operand); }
  void operator()(Chain& chain) { (*this)(chain.operands); }
  void operator()(Call& call) {
    found_call = true;
    (*this)(call.target);
  }

  void operator()(Divert& divert) { (*this)(divert.target); }
  void operator()(Print& print) { (*this)(print.value); }
  void operator()(Discard& discard) { (*this)(discard.call); }
  void operator()(Return& result) { (*this)(result.value); }
  void operator()(Assignment* assignment) { (*this)(assignment->value); }
  void operator()(Weave& weave) { on_block(weave.content); }
  void operator()(Sequence* sequence) {
    for (Block& element : sequence->elements) on_block(element);
  }
  void operator()(Conditional* conditional) {
    (*this)(conditional->subject);
    for (Branch& branch : conditional->branches) {
      (*this)(branch.expression);
      on_block(branch.content);
    }
  }
  void operator()(Choice* choice) {
    on_block(choice->start);
    on_block(choice->offered);
    (*this)(choice->conditions);
    on_block(choice->chosen);
  }

  void operator()(const auto& /*leaf*/) {}
};

}  // namespace

void for_each_block(Item& item, const std::function<void(Block&)>& visit) { std::visit(Parts{visit}, item.value); }

void for_each_item(Block block, const std::function<void(Item&)>& visit) {
  const std::function<void(Block&)> descend = [&](Block inner) { for_each_item(inner, visit); };
  for (Item& item : block) {
    visit(item);
    for_each_block(item, descend);
  }
}

bool has_call(Item& item) {
  bool inside = false;
  const std::function<void(Block&)> descend = [&](Block block) {
    for (Item& inner : block) inside = inside || has_call(inner);
  };
  Parts parts{descend};
  std::visit(parts, item.value);
  return parts.found_call || inside;
}

}  // namespace troupe::compiler
