#include <array>

#include "compiler/parser.hpp"

namespace troupe::compiler {
namespace {

struct StyleSpelling {
  std::string_view symbol;
  std::string_view word;
  Sequence::Style style;
};

constexpr std::array<StyleSpelling, 4> style_spellings{{{"$", "stopping", Sequence::Stopping},
                                                        {"&", "cycle", Sequence::Cycle},
                                                        {"~", "shuffle", Sequence::Shuffle},
                                                        {"!", "once", Sequence::Once}}};

/// The styles that are spelled next, as long as `accept` finds another.
unsigned read_styles(const auto& accept) {
  for (unsigned styles = 0;;) {
    const auto found = std::ranges::find_if(style_spellings, accept);
    if (found == style_spellings.end()) return styles;
    styles |= found->style;
  }
}

}  // namespace

bool Parser::braces(Items& out) {
  const Checkpoint open = checkpoint();
  auto parsed = parsed_braces_.find(open);
  if (parsed == parsed_braces_.end()) {
    const Nesting level(context_, open.at, "braces");
    in_.accept("{");
    const std::optional<Item> item = inside_braces(open.at);
    if (item) {
      in_.skip_spaces();
      if (!in_.accept("}")) expected(fmt::format("'}}' to close the '{{' on line {}", context_.line(open.at)));
      mode_.string = open.mode.string;
    }
    parsed = parsed_braces_.try_emplace(open, item, item ? checkpoint() : open).first;
  }
  const auto [item, end] = parsed->second;
  rewind(end);
  if (!item) return false;
  out.push_back(*item);
  if (!open.mode.tag) close_tag(out);
  return true;
}

std::optional<Item> Parser::inside_braces(Location open) {
  const auto sequence = [&](unsigned style, const std::vector<Block>& elements) {
    return Item{open, arena_.make(Sequence{style, arena_.keep(elements)})};
  };
  in_.skip_spaces();
  const Checkpoint start = checkpoint();

  if (const unsigned style = sequence_style()) {
    if (!in_.at("}")) {
      const std::vector<Block> elements = in_.accept_newline() ? sequence_elements() : inline_alternatives();
      if (!elements.empty()) return sequence(style, elements);
    }
    error(open, "this sequence is empty; part its elements with '|', or start each on its own line with '-'");
    return std::nullopt;
  }

  Expression* subject = condition();
  const bool multiline = in_.accept_newline();
  if (subject != nullptr || multiline) {
    Conditional* conditional = multiline ? multiline_conditional(subject) : inline_conditional(subject);
    if (conditional != nullptr && (subject != nullptr || at_closing_brace())) return Item{open, conditional};
    if (conditional != nullptr) {
      error(open, "this '{' is never closed; end the block with a '}' on a line of its own");
    } else if (subject != nullptr) {
      error(open, "the condition has nothing to show; put text after its ':'");
    } else {
      error(open, "a block needs a condition and ':' after its '{', or branches such as '- x > 1:'");
    }
    return std::nullopt;
  }

  // A '|' makes a sequence even where the whole would read as an expression, as in `{a || b}`.
  const std::vector<Block> elements = inline_alternatives();
  if (elements.size() > 1 && at_closing_brace()) return sequence(Sequence::Stopping, elements);
  const bool closed = at_closing_brace();
  rewind(start);

  Expression* value = expression();
  if (value != nullptr && at_closing_brace()) {
    refuse_step(value);
    return Item{open, Print{value}};
  }
  error(open, closed ? "braces hold a value as in {x}, a condition as in {x: text}, or alternatives as in {a|b}; "
                       "for the characters, write '\\{' and '\\}'"
                     : "this '{' is not closed on its line; add the '}', or write '\\{' for the character");
  return std::nullopt;
}

bool Parser::at_closing_brace() {
  in_.skip_spaces();
  return in_.at("}");
}

unsigned Parser::sequence_style() {
  const Location start = in_.here();
  unsigned style = read_styles([&](const StyleSpelling& spelling) { return in_.accept(spelling.symbol); });
  if (style == 0) {
    style = read_styles([&](const StyleSpelling& spelling) {
      in_.skip_spaces();
      return in_.accept_word(spelling.word);
    });
    if (style == 0 || !in_.accept(":")) {
      in_.move_to(start);
      return 0;
    }
  }
  const unsigned ending = style & ~unsigned{Sequence::Shuffle};
  if (ending != 0 && ending != Sequence::Stopping && ending != Sequence::Once && style != Sequence::Cycle) {
    error(start, "these kinds of sequence do not combine; only 'shuffle once' and 'shuffle stopping' do");
  }
  return style;
}

std::vector<Block> Parser::inline_alternatives() {
  std::vector<Block> alternatives;
  do {
    Items items;
    mixed_text(items);
    alternatives.push_back(arena_.keep(items));
  } while (in_.accept("|"));
  return alternatives;
}

std::vector<Block> Parser::sequence_elements() {
  std::vector<Block> elements;
  for (in_.skip_spaces_and_newlines(); in_.at_dash();) {
    // Each element starts on a new line of output.
    Items items{{in_.here(), Text{"\n"}}};
    in_.accept("-");
    const Block content = braced_statements();
    items.insert(items.end(), content.begin(), content.end());
    elements.push_back(content.empty() ? content : arena_.keep(items));
  }
  return elements;
}

Expression* Parser::condition() {
  const Checkpoint start = checkpoint();
  const bool maybe_text = std::exchange(maybe_text_, true);
  Expression* value = expression();
  refuse_step(value);
  maybe_text_ = maybe_text;
  if (value != nullptr && in_.accept(":")) return value;
  rewind(start);
  return nullptr;
}

Conditional* Parser::inline_conditional(Expression* subject) {
  const Location at = in_.here();
  std::vector<Block> texts = inline_alternatives();
  if (texts.front().empty()) return nullptr;
  if (texts.back().empty()) texts.pop_back();
  if (texts.size() > 2 || texts.back().empty()) {
    error(at, "a condition picks from two texts at most, as in {x: yes|no}; for the character, write '\\|'");
  }
  std::vector<Branch> branches{{at, Branch::Test::Subject, nullptr, texts[0]}};
  if (texts.size() > 1) branches.push_back({at, Branch::Test::Otherwise, nullptr, texts[1]});
  return arena_.make(Conditional{subject, arena_.keep(branches)});
}

Conditional* Parser::multiline_conditional(Expression* subject) {
  std::vector<Branch> branches;
  in_.skip_spaces_and_newlines();
  const Location at = in_.here();
  if (in_.at_dash()) {
    while (in_.at_dash()) branches.push_back(branch());
    if (subject != nullptr && branches.size() == 1 && branches[0].test == Branch::Test::Otherwise) {
      branches.insert(branches.begin(), {at, Branch::Test::Subject});
    }
  } else {
    const Block content = subject != nullptr ? braced_statements() : Block();
    if (content.empty()) return nullptr;
    branches.push_back({at, Branch::Test::Subject, nullptr, content});
    while (in_.at_dash()) {
      branches.push_back(branch());
      if (branches.size() == 2 && branches.back().test == Branch::Test::Otherwise) continue;
      error(branches.back().at,
            "only one '- else:' can follow the lines under '{condition:'; for more branches, open "
            "the block with '{' alone, and for a dash write '\\-'");
      branches.pop_back();
    }
  }
  assign_tests(branches, subject != nullptr);
  return arena_.make(Conditional{subject, arena_.keep(branches), true});
}

/// The test is provisional: `Otherwise` if it says `else`, `Condition` if it has one, else `Subject`.
Branch Parser::branch() {
  Branch branch{in_.here(), Branch::Test::Subject};
  in_.accept("-");
  in_.skip_spaces();
  Scanner ahead = in_;
  const bool says_else = ahead.accept("else");
  ahead.skip_spaces();
  if (says_else && ahead.accept(":")) {
    in_ = ahead;
    branch.test = Branch::Test::Otherwise;
  } else {
    branch.expression = condition();
    if (branch.expression != nullptr) branch.test = Branch::Test::Condition;
  }
  branch.content = braced_statements();
  if (branch.content.empty() && branch.expression == nullptr) {
    error(branch.at, "this branch is empty; give it some content, or remove it");
  }
  return branch;
}

void Parser::assign_tests(std::vector<Branch>& branches, bool has_subject) {
  using enum Branch::Test;
  bool matching = false;
  for (Branch& branch : branches) {
    const bool last = &branch == &branches.back();
    if (branch.test == Condition) {
      matching = has_subject;
      if (matching) branch.test = Match;
    } else if (has_subject && &branch == &branches.front() && branches.size() <= 2) {
      // `{x:` then `- yes` and `- no`.
    } else if (branches.size() == 1) {
      error(branch.at, "the block has no condition; write one after its '{' or after the '-', and end it with ':'");
    } else if (last) {
      branch.test = matching ? NoMatch : Otherwise;
    } else if (branch.test == Subject) {
      error(branch.at, "this branch has no condition; write one after the '-', and end it with ':'");
    } else if (!has_subject && branches.back().test == Otherwise) {
      error(branches.back().at, "the block already has an '- else:'; keep one, as the last branch");
    } else {
      error(branch.at, "'- else:' must be the last branch; move it down");
    }
  }
}

}  // namespace troupe::compiler
