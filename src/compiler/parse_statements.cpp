#include <array>

#include "compiler/parser.hpp"
#include "compiler/suggestion.hpp"
#include "compiler/walk.hpp"
#include "story/utf8.hpp"

namespace troupe::compiler {
namespace {

/// In the order of `Directive::Kind`.
constexpr std::array<std::string_view, 4> directive_words{"module", "was", "local", "world"};

bool is_plain_string(const Expression& value) {
  const String* string = std::get_if<String>(&value.value);
  return string != nullptr && string->content.size() == 1 && string->content.front().is<Text>();
}

}  // namespace

void Parser::error(Location at, std::string message) {
  // A second error on a line is nearly always an echo of the first.
  if (!lines_with_errors_.insert(context_.line(at)).second) return;
  if (maybe_text_) message += "; if this is text and not logic, put a backslash before its first character";
  context_.report.add(Severity::Error, at, std::move(message));
}

void Parser::expected(std::string_view what) {
  Scanner ahead = in_;
  ahead.skip_spaces();
  const Location at = ahead.here();
  std::string found = ahead.at_end() ? "the end of the file" : "the end of the line";
  if (!ahead.at_line_end()) {
    const std::optional<Name> word = ahead.identifier();
    found = fmt::format("'{}'",
                        word ? story::first_code_points(word->text, 40) : story::first_code_points(ahead.rest(), 1));
  }
  error(at, fmt::format("expected {}, found {}", what, found));
}

bool Parser::expect(std::string_view text, std::string_view purpose) {
  if (in_.accept(text)) return true;
  expected(fmt::format("'{}' {}", text, purpose));
  return false;
}

std::optional<Name> Parser::expect_name(std::string_view what) {
  in_.skip_spaces();
  const std::optional<Name> name = in_.identifier();
  if (!name) expected(what);
  in_.skip_spaces();
  return name;
}

void Parser::end_line() {
  in_.skip_spaces();
  if (in_.peek() == '}') {
    error(in_.here(),
          "this '}' closes nothing on its line; the '}' of a block goes on a line of its own, and the "
          "character is written '\\}'");
    return;  // It may close a block that is open, which spares a second error.
  }
  if (in_.peek() == '|' || in_.peek() == '[' || in_.peek() == ']') {
    error(in_.here(), fmt::format("'{0}' has no meaning here; for the character, write '\\{0}'", in_.peek()));
  } else if (!in_.at_line_end()) {
    expected("the end of the line");
  }
  in_.take_line();
  in_.accept("\n");
}

/// Once ink has warned about a line, it lets whatever it cannot read there pass.
void Parser::warn_and_skip_rest(Location at, std::string_view message) {
  if (line_has_error(at)) return;
  context_.report.warning(at, "{}", message);
  if (in_.at_line_end()) return;
  context_.report.warning(in_.here(), "ink ignores the rest of the line from here; for the character, write '\\{}'",
                          story::first_code_points(in_.rest(), 1));
  in_.take_line();
}

Flow& Parser::parse_file() {
  Flow& file = *arena_.make(Flow{{Place::Kind::Story, {"", in_.here()}}});
  flow_body(file);
  if (!in_.at_end()) {
    // Published stories rely on this being no error.
    context_.report.warning(in_.here(),
                            "ink ignores the rest of the file after this stray '{0}'; remove it, or "
                            "write '\\{0}' for the character",
                            in_.peek());
  }
  return file;
}

void Parser::flow_body(Flow& flow) {
  Items items;
  std::vector<Flow*> children;
  for (in_.skip_spaces_and_newlines(); !in_.at_end(); in_.skip_spaces_and_newlines()) {
    parsed_braces_.erase(parsed_braces_.begin(), parsed_braces_.lower_bound({in_.here()}));
    if (const std::optional<Place::Kind> header = header_ahead()) {
      if (*header <= flow.kind) break;
      children.push_back(this->flow(*header));
    } else if (!statement(items)) {
      // After an error this is likely the rest of a broken block, and there may be more errors to find.
      if (lines_with_errors_.empty()) break;
      in_.take_line();
    } else if (flow.kind == Place::Kind::Story && !items.empty() && items.back().is<Return>()) {
      error(items.back().at, "there is no function here to return from; end the story with '-> END'");
    }
  }
  flow.body = arena_.keep(items);
  flow.children = arena_.keep(children);
}

std::optional<Place::Kind> Parser::header_ahead() {
  Scanner ahead = in_;
  if (!ahead.accept("=")) return std::nullopt;
  if (ahead.accept("=")) return Place::Kind::Knot;
  ahead.skip_spaces();
  ahead.accept("function");
  ahead.skip_spaces();
  return ahead.identifier() ? std::optional(Place::Kind::Stitch) : std::nullopt;
}

Flow* Parser::flow(Place::Kind kind) {
  const auto skip_equals = [&] { in_.take_while([](char next) { return next == '='; }); };
  const bool knot = kind == Place::Kind::Knot;
  Flow& flow = *arena_.make(Flow{{kind}});
  skip_equals();
  in_.skip_spaces();
  flow.function = in_.accept_word("function");
  if (!knot && in_.at("function")) {
    error(in_.here(), "ink reads a stitch whose name starts with 'function' as a function; rename it");
  }
  const std::string_view what = flow.function ? "function" : knot ? "knot" : "stitch";
  flow.name = expect_name(fmt::format("a name for the {}", what)).value_or(Name{"", in_.here()});
  if (in_.at("(")) flow.parameters = parameters();
  in_.skip_spaces();
  if (knot && in_.at("==")) skip_equals();
  if (in_.identifier()) error(flow.name.at, fmt::format("a {}'s name is one word; join the words with '_'", what));
  end_line();

  const Location first_line = in_.here();
  const std::size_t errors = lines_with_errors_.size();
  flow_body(flow);
  if (flow.body.empty() && flow.children.empty() && errors == lines_with_errors_.size()) {
    error(first_line, fmt::format("the {} '{}' is empty; give it a first line, such as '{}'", what, flow.name.text,
                                  flow.function ? "~ return" : "-> DONE"));
  }
  return &flow;
}

std::span<const Parameter> Parser::parameters() {
  std::vector<Parameter> all;
  if (!expect("(", "and the parameters, even if there are none")) return {};
  while (!in_.at(")")) {
    in_.skip_spaces();
    Parameter parameter{.by_reference = in_.accept_word("ref")};
    in_.skip_spaces();
    // A word before the arrow, or after the name, is allowed and means nothing.
    std::optional<Name> name = in_.identifier();
    in_.skip_spaces();
    parameter.divert = in_.accept("->");
    if (parameter.divert || !name) {
      name = expect_name("a parameter's name");
    } else {
      in_.identifier();
      in_.skip_spaces();
    }
    if (!name) break;
    parameter.name = *name;
    all.push_back(parameter);
    if (!in_.accept(",")) break;
  }
  expect(")", "after the parameters");
  return arena_.keep(all);
}

Block Parser::braced_statements() {
  in_.skip_spaces();
  if (in_.at_dash()) {
    error(in_.here(), "a gather cannot go inside braces; start a branch with a single '-', or write '\\-' for a dash");
    gather();
  }
  const bool maybe_text = std::exchange(maybe_text_, false);
  Items items;
  do {
    in_.skip_spaces_and_newlines();
  } while (!in_.at_dash() && !header_ahead() && statement(items));
  maybe_text_ = maybe_text;
  return arena_.keep(items);
}

bool Parser::statement(Items& out) {
  const Location at = in_.here();
  if (diverts(out) || keyword_line(out) || directive_line(out)) {
    end_line();
  } else if (in_.at("*") || in_.at("+")) {
    out.push_back({at, choice()});
    end_line();
  } else if (in_.at_dash()) {
    out.push_back({at, gather()});
  } else if (in_.accept("~")) {
    logic_line(out);
    end_line();
  } else {
    return text_line(out);
  }
  return true;
}

bool Parser::keyword_line(Items& out) {
  using enum Declaration::Kind;
  constexpr std::array<std::pair<std::string_view, Declaration::Kind>, 4> keywords{
      {{"VAR", Variable}, {"LIST", List}, {"CONST", Constant}, {"EXTERNAL", External}}};
  const Location at = in_.here();
  for (const auto& [word, kind] : keywords) {
    if (!in_.accept_word(word)) continue;
    out.push_back({at, declaration(kind)});
    return true;
  }
  if (in_.accept_word("TODO")) {
    in_.skip_spaces();
    in_.accept(":");
    in_.skip_spaces();
    out.push_back({at, Todo{without_trailing_spaces(in_.take_line())}});
    return true;
  }
  if (!in_.accept("INCLUDE")) return false;
  in_.skip_spaces();
  if (in_.at_line_end()) {
    expected("the name of a file to include");
  } else {
    out.push_back({in_.here(), Include{without_trailing_spaces(in_.take_line())}});
  }
  return true;
}

void Parser::logic_line(Items& out) {
  in_.skip_spaces();
  const Location at = in_.here();
  std::optional<Item> item = in_.accept_word("return") ? Item{at, Return{expression()}} : assignment();
  if (!item) {
    Expression* value = expect_expression("an assignment, a call or 'return' after '~'");
    if (value == nullptr) return;
    if (const Step* step = std::get_if<Step>(&value->value)) {
      const Name variable{arena_.keep(dotted(step->variable)), value->at};
      item = {at, arena_.make(Assignment{variable, arena_.make(Expression{at, 1}), step->op})};
    } else {
      if (!value->is<Call>()) error(at, "this does nothing; after '~' write an assignment, a call or 'return'");
      item = {at, Discard{value}};
    }
  }
  out.push_back(*item);
  // The function may print, and its text must not run into the next line.
  if (has_call(*item)) out.push_back({at, Text{"\n"}});
}

std::optional<Item> Parser::assignment() {
  const Checkpoint start = checkpoint();
  Assignment parsed{.declares = in_.accept_word("temp")};
  const std::optional<Name> name = parsed.declares ? expect_name("a name for the temporary") : in_.identifier();
  in_.skip_spaces();
  if (in_.accept("+=")) {
    parsed.op = Operator::Add;
  } else if (in_.accept("-=")) {
    parsed.op = Operator::Subtract;
  }
  if (!name || !(parsed.op || in_.accept("="))) {
    if (parsed.declares) expected("'=' and the temporary's first value");
    rewind(start);
    return std::nullopt;
  }
  parsed.variable = *name;
  parsed.declares = parsed.declares && !parsed.op;
  parsed.value = expect_expression("a value to assign");
  return Item{start.at, arena_.make(parsed)};
}

Declaration* Parser::declaration(Declaration::Kind kind) {
  Declaration& declared = *arena_.make(Declaration{kind});
  declared.name = expect_name("a name to declare").value_or(Name{"", in_.here()});
  if (kind == Declaration::Kind::External) {
    declared.parameters = parameters();
  } else if (kind == Declaration::Kind::List) {
    if (expect("=", "and the list's items")) list_items(declared);
  } else if (expect("=", "and a value")) {
    initial_value(declared);
  }
  return &declared;
}

void Parser::initial_value(Declaration& declared) {
  declared.value = expect_expression("a value");
  if (declared.value == nullptr) return;
  const Expression& value = *declared.value;
  const bool literal = value.is<bool, std::int32_t, float, Address>() || is_plain_string(value);
  if (declared.kind == Declaration::Kind::Constant) {
    if (!literal) error(value.at, "a CONST is a number, true or false, a string without logic, or a divert target");
  } else if (!literal && !value.is<Reference, ListValue>()) {
    error(value.at, fmt::format("a VAR cannot start as something computed; give it a plain value, then set it with "
                                "'~ {} = ...'",
                                declared.name.text));
  } else if (accept_list_comma()) {
    in_.skip_spaces_and_newlines();
    error(in_.here(), fmt::format("a comma joins this to the VAR '{}', which holds one value; remove the comma, put "
                                  "list items in parentheses, or declare new ones with LIST",
                                  declared.name.text));
  }
}

bool Parser::accept_list_comma() {
  Scanner ahead = in_;
  ahead.skip_spaces_and_newlines();
  if (!ahead.accept(",")) return false;
  in_ = ahead;
  return true;
}

void Parser::list_items(Declaration& list) {
  std::vector<ListItem> items;
  std::int32_t value = 0;
  do {
    const Location before = in_.here();
    in_.skip_spaces_and_newlines();
    const bool initial = in_.accept("(");
    in_.skip_spaces();
    const std::optional<Name> name = in_.identifier();
    if (!name) {
      in_.move_to(before);
      expected("the name of a list item");
      return;
    }
    in_.skip_spaces();
    // Both `(item) = 2` and `(item = 2)` are allowed.
    const bool open = initial && !in_.accept(")");
    in_.skip_spaces();
    value = static_cast<std::int32_t>(static_cast<std::uint32_t>(value) + 1);
    if (in_.accept("=")) {
      in_.skip_spaces();
      const bool negative = in_.accept("-");
      in_.skip_spaces();
      const std::optional<std::int32_t> number = integer();
      if (!number) expected("a whole number for the list item");
      value = number.value_or(0) * (negative ? -1 : 1);
      in_.skip_spaces();
    }
    if (open) expect(")", "after the list item");
    items.push_back({*name, list.name.text, value, initial});
  } while (accept_list_comma());
  list.items = arena_.keep(items);
}

std::optional<Directive> Parser::directive() {
  Scanner ahead = in_;
  if (!ahead.accept("#")) return std::nullopt;
  ahead.skip_spaces();
  const std::optional<Name> word = ahead.accept("@") ? ahead.identifier() : std::nullopt;
  if (!word) return std::nullopt;
  ahead.skip_spaces();

  // Stories have tags of their own that start with '@'. Only a near miss is worth a word.
  const auto* known = std::ranges::find(directive_words, word->text);
  if (known == directive_words.end() || !(ahead.at_line_end() || ahead.at("(") || ahead.at("#") || ahead.at_arrow())) {
    Suggestion nearest(word->text);
    for (const std::string_view candidate : directive_words) nearest.consider(candidate);
    if (!nearest.best().empty()) {
      context_.report.warning(in_.here(),
                              "this is a plain tag and not a directive; the directives are "
                              "#@module(name), #@was(name), #@local and #@world");
    }
    return std::nullopt;
  }

  in_ = ahead;
  Directive found{static_cast<Directive::Kind>(known - directive_words.begin())};
  if (found.kind <= Directive::Kind::Was && expect("(", fmt::format("and a name after #@{}", word->text))) {
    in_.skip_spaces();
    found.argument = arena_.keep(dotted(path()));
    if (found.argument.empty()) expected("a name");
    expect(")", "after the name");
    in_.skip_spaces();
  }
  return found;
}

bool Parser::directive_line(Items& out) {
  if (!in_.at("#") || !in_.at_line_start()) return false;
  const Location start = in_.here();
  const std::size_t earlier = out.size();
  for (Location at = start; const std::optional<Directive> found = directive(); at = in_.here()) {
    out.push_back({at, *found});
  }
  if (in_.here() == start) return false;
  if (!in_.at_line_end()) expected("the directive to be alone on its line");
  if (line_has_error(start)) out.resize(earlier);
  return true;
}

}  // namespace troupe::compiler
