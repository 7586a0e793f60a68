#pragma once

#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "compiler/context.hpp"
#include "compiler/scanner.hpp"
#include "compiler/syntax.hpp"

namespace troupe::compiler {

/// Recursive descent over one file. A rule that finds nothing leaves the position as it was. One that finds a
/// mistake reports it and carries on, so that one run finds many; the tree is then not fit for later passes.
class Parser {
public:
  Parser(Context& context, std::uint32_t file)
      : context_(context), arena_(context.arena), in_(context.files[file].code(), file) {}

  Flow& parse_file();

private:
  using Items = std::vector<Item>;

  /// What the text is inside of, which decides what ends it.
  struct Mode {
    bool choice = false;
    bool string = false;
    bool tag = false;

    auto operator<=>(const Mode&) const = default;
  };

  struct Checkpoint {
    Location at;
    Mode mode;

    auto operator<=>(const Checkpoint&) const = default;
  };

  [[nodiscard]] Checkpoint checkpoint() const { return {in_.here(), mode_}; }
  void rewind(Checkpoint to) {
    in_.move_to(to.at);
    mode_ = to.mode;
  }

  // parse_statements.cpp: lines, knots and declarations.
  void error(Location at, std::string message);
  [[nodiscard]] bool line_has_error(Location at) const { return lines_with_errors_.contains(context_.line(at)); }
  void expected(std::string_view what);
  bool expect(std::string_view text, std::string_view purpose);
  std::optional<Name> expect_name(std::string_view what);
  void end_line();
  void warn_and_skip_rest(Location at, std::string_view message);
  void flow_body(Flow& flow);
  std::optional<Place::Kind> header_ahead();
  Flow* flow(Place::Kind kind);
  std::span<const Parameter> parameters();
  Block braced_statements();
  bool statement(Items& out);
  bool keyword_line(Items& out);
  void logic_line(Items& out);
  std::optional<Item> assignment();
  Declaration* declaration(Declaration::Kind kind);
  void initial_value(Declaration& declared);
  void list_items(Declaration& list);
  bool accept_list_comma();
  std::optional<Directive> directive();
  bool directive_line(Items& out);

  // parse_text.cpp: text, tags, diverts, choices and gathers.
  bool text_line(Items& out);
  bool mixed_text(Items& out);
  void plain_text(Items& out);
  void open_tag(Items& out);
  bool close_tag(Items& out);
  bool diverts(Items& out);
  void divert_chain(Items& out);
  Target* target();
  Choice* choice();
  std::span<Expression> choice_conditions();
  Point* gather();
  bool label(Point& point);

  // parse_braces.cpp: conditionals, sequences and printed values.
  bool braces(Items& out);
  std::optional<Item> inside_braces(Location open);
  bool at_closing_brace();
  unsigned sequence_style();
  std::vector<Block> inline_alternatives();
  std::vector<Block> sequence_elements();
  Expression* condition();
  Conditional* inline_conditional(Expression* subject);
  Conditional* multiline_conditional(Expression* subject);
  Branch branch();
  void assign_tests(std::vector<Branch>& branches, bool has_subject);

  // parse_expressions.cpp
  Expression* expression(int weakest = 0);
  Expression* expect_expression(std::string_view what);
  Expression* operand();
  Expression* prefixed();
  Expression* primary();
  Expression* address();
  Expression* list_value();
  Expression* parenthesised();
  Expression* named();
  Expression* number();
  Expression* string();
  std::optional<std::int32_t> integer();
  Path path();
  std::span<Expression> arguments();
  void refuse_step(const Expression* expression);

  Context& context_;
  Arena& arena_;
  Scanner in_;
  Mode mode_;
  std::set<std::uint32_t> lines_with_errors_;

  /// What braces hold is only known by trying each reading in turn. Remembering how inner braces came out
  /// keeps that from taking exponential time.
  std::map<Checkpoint, std::pair<std::optional<Item>, Checkpoint>> parsed_braces_;
  /// The expression being read may turn out to be text, in a sequence or a branch.
  bool maybe_text_ = false;
};

}  // namespace troupe::compiler
