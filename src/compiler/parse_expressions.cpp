#include <array>
#include <charconv>

#include "compiler/parser.hpp"
#include "story/read_real.hpp"

namespace troupe::compiler {
namespace {

struct Infix {
  std::string_view spelling;
  Operator op;
  int strength;
};

// Each arithmetic operator has a strength of its own: in ink, `a * b / c` is `a * (b / c)`.
// A spelling comes before any that it starts with, and a word needs a space after it.
constexpr std::array<Infix, 21> infixes{{
    {"&&", Operator::And, 1},       {"||", Operator::Or, 1},           {"and", Operator::And, 1},
    {"or", Operator::Or, 1},        {"==", Operator::Equal, 2},        {"!=", Operator::NotEqual, 2},
    {"<=", Operator::LessEqual, 2}, {">=", Operator::GreaterEqual, 2}, {"<", Operator::Less, 2},
    {">", Operator::Greater, 2},    {"?", Operator::Has, 3},           {"!?", Operator::Hasnt, 3},
    {"hasnt", Operator::Hasnt, 3},  {"has", Operator::Has, 3},         {"^", Operator::Intersect, 3},
    {"+", Operator::Add, 4},        {"-", Operator::Subtract, 5},      {"*", Operator::Multiply, 6},
    {"/", Operator::Divide, 7},     {"%", Operator::Modulo, 8},        {"mod", Operator::Modulo, 8},
}};

const Infix* infix_ahead(const Scanner& in) {
  for (const Infix& infix : infixes) {
    Scanner ahead = in;
    const bool word = infix.spelling[0] >= 'a' && infix.spelling[0] <= 'z';
    if (ahead.accept(infix.spelling) && (!word || ahead.skip_spaces())) return &infix;
  }
  return nullptr;
}

/// Applies a prefix to a literal in place, since `-1` must count as a literal where only those are allowed.
bool fold(Operator op, Expression& literal) {
  return std::visit(
      [&]<class Value>(Value value) {
        if constexpr (std::is_arithmetic_v<Value>) {
          if (op == Operator::Not) {
            literal.value = value == Value{};
            return true;
          }
          if constexpr (!std::is_same_v<Value, bool>) {
            literal.value = -value;
            return true;
          }
        }
        return false;
      },
      literal.value);
}

}  // namespace

/// Takes the spaces on both sides too.
Expression* Parser::expression(int weakest) {
  const Checkpoint start = checkpoint();
  in_.skip_spaces();
  Expression* first = operand();
  if (first == nullptr) {
    rewind(start);
    return nullptr;
  }
  std::vector<Expression> operands;
  std::vector<Operator> operators;
  for (const Infix* infix = nullptr; (infix = infix_ahead(in_)) != nullptr && infix->strength > weakest;) {
    in_.accept(infix->spelling);
    const Expression* right = expression(infix->strength);
    if (right == nullptr) {
      expected(fmt::format("a value after '{}'", infix->spelling));
      rewind(start);
      return nullptr;
    }
    if (operands.empty()) operands.push_back(*first);
    operands.push_back(*right);
    operators.push_back(infix->op);
  }
  if (operators.empty()) return first;
  return arena_.make(Expression{first->at, Chain{arena_.keep(operands), arena_.keep(operators)}});
}

Expression* Parser::expect_expression(std::string_view what) {
  Expression* value = expression();
  if (value == nullptr) expected(what);
  return value;
}

Expression* Parser::operand() {
  Expression* value = prefixed();
  if (value == nullptr) return nullptr;
  in_.skip_spaces();
  if (in_.at("++") || in_.at("--")) {
    if (const Reference* variable = std::get_if<Reference>(&value->value)) {
      value->value = Step{variable->path, in_.at("++") ? Operator::Add : Operator::Subtract};
    } else {
      error(in_.here(), "only a variable can take '++' or '--'");
    }
    in_.take(2);
    in_.skip_spaces();
  }
  return value;
}

Expression* Parser::prefixed() {
  const Location at = in_.here();
  if (in_.at("->")) return address();
  const bool negate = in_.accept("-");
  if (!negate && !in_.accept("!") && !in_.accept_word("not")) return primary();

  const Nesting level(context_, at, "operators");
  const Operator op = negate ? Operator::Negate : Operator::Not;
  in_.skip_spaces();
  Expression* inner = prefixed();
  if (inner == nullptr) return nullptr;
  if (!fold(op, *inner)) return arena_.make(Expression{at, Unary{op, inner}});
  inner->at = at;
  return inner;
}

Expression* Parser::primary() {
  if (in_.at("\"")) return string();
  Expression* value = in_.at("(") ? list_value() : named();
  if (value != nullptr) return value;
  return in_.at("(") ? parenthesised() : number();
}

Expression* Parser::address() {
  const Location at = in_.here();
  in_.accept("->");
  Target* place = target();
  return place == nullptr || in_.at("->") ? nullptr : arena_.make(Expression{at, Address{place}});
}

/// Names alone in parentheses are a list, even a single one.
Expression* Parser::list_value() {
  const Location at = in_.here();
  std::vector<ListValue::Member> members;
  in_.accept("(");
  in_.skip_spaces();
  for (bool more = !in_.at(")"); more; more = in_.accept(",")) {
    in_.skip_spaces();
    const Path member = path();
    if (member.empty() || member.size() > 2) {
      in_.move_to(at);
      return nullptr;
    }
    members.push_back({member});
  }
  if (in_.accept(")")) return arena_.make(Expression{at, ListValue{arena_.keep(members)}});
  in_.move_to(at);
  return nullptr;
}

Expression* Parser::parenthesised() {
  const Nesting level(context_, in_.here(), "parentheses");
  in_.accept("(");
  Expression* inner = expression();
  if (inner != nullptr) expect(")", "to close the '('");
  return inner;
}

Expression* Parser::named() {
  const Location at = in_.here();
  Scanner ahead = in_;
  const std::optional<Name> name = ahead.identifier();
  if (!name) return nullptr;
  ahead.skip_spaces();
  if (ahead.at("(")) {
    const Path function = path();
    return arena_.make(Expression{at, Call{arena_.make(Target{function, arguments()})}});
  }
  if (!is_reserved(name->text)) return arena_.make(Expression{at, Reference{path()}});
  if (name->text != "true" && name->text != "false") return nullptr;
  in_ = ahead;
  return arena_.make(Expression{at, name->text == "true"});
}

Expression* Parser::number() {
  const Location at = in_.here();
  const std::optional<std::int32_t> whole = integer();
  if (!whole) return nullptr;
  if (!in_.accept(".")) return arena_.make(Expression{at, *whole});
  in_.take_digits();
  const auto value = story::read_real<float>(in_.since(at));
  return arena_.make(Expression{at, value});
}

std::optional<std::int32_t> Parser::integer() {
  const Location at = in_.here();
  const std::string_view digits = in_.take_digits();
  if (digits.empty()) return std::nullopt;
  std::int32_t value = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), value).ec != std::errc()) {
    error(at, "this number is too large; ink's numbers go up to 2147483647");
  }
  return value;
}

Expression* Parser::string() {
  const Location at = in_.here();
  const Nesting level(context_, at, "strings");
  in_.accept("\"");
  mode_.string = true;
  Items items;
  if (!mixed_text(items)) items.push_back({at, Text{}});
  for (const Item& item : items) {
    const Divert* divert = std::get_if<Divert>(&item.value);
    if (divert != nullptr && divert->kind != Divert::Kind::TunnelReturn)
      error(item.at, "a string cannot hold a divert; put a backslash in the middle of the arrow");
  }
  expect("\"", "to close the string");
  mode_.string = false;
  return arena_.make(Expression{at, String{arena_.keep(items)}});
}

/// Takes the spaces after it too, and a last dot that nothing follows, as ink does.
Path Parser::path() {
  std::vector<Name> names;
  while (const std::optional<Name> name = in_.identifier()) {
    names.push_back(*name);
    in_.skip_spaces();
    if (!in_.accept(".")) break;
    in_.skip_spaces();
  }
  return arena_.keep(names);
}

std::span<Expression> Parser::arguments() {
  const Nesting level(context_, in_.here(), "calls");
  std::vector<Expression> all;
  in_.accept("(");
  while (const Expression* argument = expression()) {
    if (mode_.tag && argument->is<Address>()) {
      error(argument->at,
            "ink cannot pass a divert target in or after a tag; put the tag on the line above, or the target in a "
            "variable");
    }
    all.push_back(*argument);
    if (!in_.accept(",")) break;
  }
  in_.skip_spaces();
  expect(")", "after the arguments");
  return arena_.keep(all);
}

void Parser::refuse_step(const Expression* expression) {
  if (expression != nullptr && expression->is<Step>()) {
    error(expression->at, "'++' and '--' need a '~' line of their own");
  }
}

}  // namespace troupe::compiler
