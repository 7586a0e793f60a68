#include "compiler/parser.hpp"

namespace troupe::compiler {

bool Parser::text_line(Items& out) {
  const Location at = in_.here();
  const std::size_t first = out.size();
  if (!mixed_text(out)) return false;
  if (out[first].text().starts_with("return")) {
    warn_and_skip_rest(at,
                       "this 'return' is printed as text; write '~ return' to leave a function, or start "
                       "the line with '<>' if it is text");
  }
  while (out.size() > first && out.back().is<Text>()) {
    out.back().value = Text{without_trailing_spaces(out.back().text())};
    if (!out.back().text().empty()) break;
    out.pop_back();
  }
  close_tag(out);
  // A line of tags belongs to the next line of text.
  if (out.size() == first || !out[first].is(Command::BeginTag)) out.push_back({at, Text{"\n"}});
  end_line();
  return true;
}

bool Parser::mixed_text(Items& out) {
  Scanner ahead = in_;
  ahead.skip_spaces();
  if (ahead.at("~")) {
    error(ahead.here(), "logic after '~' needs a line of its own; for the character, write '\\~'");
  }

  const std::size_t first = out.size();
  for (;;) {
    plain_text(out);
    const Location at = in_.here();
    if (in_.accept("<>")) {
      out.push_back({at, Command::Glue});
    } else if (in_.at("#")) {
      open_tag(out);
    } else if (!in_.at("{") || !braces(out)) {
      break;
    }
  }

  if (!mode_.choice && in_.at_arrow()) {
    if (in_.at("<-")) close_tag(out);
    // The text runs on into whatever the divert leads to, with exactly one space between.
    if (out.size() > first && out.back().is<Text>()) {
      out.back().value = Text{arena_.keep(std::string(without_trailing_spaces(out.back().text())) + ' ')};
    }
    diverts(out);
  }
  return out.size() > first;
}

void Parser::plain_text(Items& out) {
  const auto is_ordinary = [mode = mode_](char next) {
    switch (next) {
    case '{':
    case '}':
    case '|':
    case '#':
    case '\n':
    case '\\':
    case '-':
    case '<': return false;
    case '"': return !mode.string;
    case '[':
    case ']': return mode.string || !mode.choice;
    default: return true;
    }
  };
  const Location start = in_.here();
  Location run = start;
  std::string unescaped;
  for (;;) {
    in_.take_while(is_ordinary);
    if (in_.at("\\")) {
      unescaped += in_.since(run);
      in_.take(1);
      run = in_.here();
    } else if (!(in_.at("-") || in_.at("<")) || in_.at_arrow() || in_.at("<>")) {
      break;
    }
    in_.take(1);
  }
  if (in_.here() == start) return;
  out.push_back({start, Text{run == start ? in_.since(run) : arena_.keep(unescaped.append(in_.since(run)))}});
}

void Parser::open_tag(Items& out) {
  const Location at = in_.here();
  if (mode_.string) error(at, "a string cannot hold a tag; for the character, write '\\#'");
  if (directive()) {
    error(at, "a directive needs a line of its own, above a VAR or LIST or at the top of a file, knot or stitch");
  } else {
    in_.accept("#");
  }
  in_.skip_spaces();
  close_tag(out);
  out.push_back({at, Command::BeginTag});
  mode_.tag = true;
}

bool Parser::close_tag(Items& out) {
  if (mode_.tag) out.push_back({in_.here(), Command::EndTag});
  return std::exchange(mode_.tag, false);
}

bool Parser::diverts(Items& out) {
  const Location at = in_.here();
  if (!in_.at_arrow()) return false;
  if (in_.accept("<-")) {
    Target* thread = target();
    if (thread == nullptr) expected("the knot or stitch to start as a thread");
    out.push_back({at, Divert{Divert::Kind::Thread, thread}});
  } else {
    // The tag ends before the divert, but ink reads the arguments as if they were still inside it.
    if (mode_.tag) out.push_back({at, Command::EndTag});
    divert_chain(out);
    mode_.tag = false;
  }
  return true;
}

void Parser::divert_chain(Items& out) {
  const std::size_t first = out.size();
  Items ignored;
  for (Items* chain = &out; in_.at("->");) {
    const Location at = in_.here();
    in_.accept("->");
    const bool returns = in_.accept("->");
    if (in_.at("->")) error(at, "too many arrows; write '->' to divert, or '->->' to leave a tunnel");
    Target* next = target();
    const bool more = next != nullptr && in_.at("->");
    if (returns) {
      chain->push_back({at, Divert{Divert::Kind::TunnelReturn, next}});
    } else if (next != nullptr) {
      chain->push_back({at, Divert{more ? Divert::Kind::Tunnel : Divert::Kind::Goto, next}});
    } else if (out.size() == first && !mode_.choice && !mode_.tag) {
      expected("where to divert to after '->'");
    }
    if (!more) break;
    if (returns && chain == &out) {
      constexpr std::string_view message = "nothing can follow the target of '->->'; move this to where it leads";
      if (out.size() > first + 1)
        error(in_.here(), std::string(message));
      else
        context_.report.warning(in_.here(), message);
      chain = &ignored;
    }
  }
}

Target* Parser::target() {
  const Location start = in_.here();
  in_.skip_spaces();
  Target found{path()};
  if (found.path.empty()) {
    in_.move_to(start);
    return nullptr;
  }
  if (in_.at("(")) found.arguments = arguments();
  in_.skip_spaces();
  return arena_.make(found);
}

Choice* Parser::choice() {
  Choice& choice = *arena_.make(Choice{{{Place::Kind::Choice, {"", in_.here()}}, 0}});
  choice.sticky = in_.at("+");
  for (; in_.accept(choice.sticky ? "+" : "*"); in_.skip_spaces()) ++choice.depth;
  const Location at = choice.name.at;
  // After a label or a condition, the choice may go on in the next line.
  if (label(choice)) in_.accept_newline();
  choice.conditions = choice_conditions();
  in_.skip_spaces();

  Items start;
  Items offered;
  Items chosen;
  mode_.choice = true;
  mixed_text(start);
  close_tag(start);
  const bool brackets = in_.accept("[");
  if (brackets) {
    mixed_text(offered);
    expect("]", "to close the choice's '['");
    close_tag(offered);
    mixed_text(chosen);
    close_tag(chosen);
  }
  choice.fallback = start.empty() && offered.empty() && chosen.empty();
  const bool has_divert = diverts(chosen);
  mode_.choice = false;

  if (choice.fallback && !has_divert) {
    warn_and_skip_rest(at, "a choice with no text is taken when no other is left; write '* ->' if you mean that");
  } else if (brackets && start.empty() && offered.empty()) {
    warn_and_skip_rest(at, "this choice shows no text; put some in the brackets, or write '* ->' for a fallback");
  }
  chosen.push_back({at, Text{"\n"}});
  choice.start = arena_.keep(start);
  choice.offered = arena_.keep(offered);
  choice.chosen = arena_.keep(chosen);
  return &choice;
}

std::span<Expression> Parser::choice_conditions() {
  std::vector<Expression> conditions;
  while (in_.accept("{")) {
    const Expression* condition = expression();
    if (condition == nullptr || !in_.accept("}")) {
      expected("a condition and '}' (to start a choice's text with braces, put '\\ ' before them)");
      break;
    }
    refuse_step(condition);
    conditions.push_back(*condition);
    in_.accept_newline();
    in_.skip_spaces();
  }
  return arena_.keep(conditions);
}

Point* Parser::gather() {
  Point& gather = *arena_.make(Point{{Place::Kind::Gather, {"", in_.here()}}, 0});
  for (; in_.at_dash(); in_.skip_spaces()) {
    in_.accept("-");
    ++gather.depth;
  }
  label(gather);
  return &gather;
}

bool Parser::label(Point& point) {
  Scanner ahead = in_;
  if (!ahead.accept("(")) return false;
  ahead.skip_spaces();
  const std::optional<Name> name = ahead.identifier();
  if (!name) return false;
  point.name = *name;
  in_ = ahead;
  in_.skip_spaces();
  expect(")", "to end the label (for text in parentheses, write '\\(')");
  in_.skip_spaces();
  return true;
}

}  // namespace troupe::compiler
