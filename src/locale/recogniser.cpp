#include "locale/recogniser.hpp"

#include <algorithm>
#include <cstdlib>
#include <optional>

namespace troupe::locale {
namespace {

bool is_in_word(char c) { return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
bool is_inside_code_point(char c) { return (static_cast<unsigned char>(c) & 0xC0) == 0x80; }

bool is_break(std::string_view text, std::size_t at) {
  return at == 0 || at == text.size() ||
         !(is_inside_code_point(text[at]) || (is_in_word(text[at - 1]) && is_in_word(text[at])));
}

std::string_view longest_word(const Parts& parts) {
  std::string_view longest;
  for (const Part& part : parts) {
    for (std::string_view rest = without_white_ends(part.text); !rest.empty();) {
      const std::string_view word = rest.substr(0, rest.find_first_of(white_space));
      if (word.size() > longest.size()) longest = word;
      rest = without_white_ends(rest.substr(word.size()));
    }
  }
  return longest;
}

vm::NotedValue guess_value(std::string_view text) {
  using Kind = vm::NotedValue::Kind;
  const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
  const auto points = std::ranges::count(digits, '.');
  const bool is_number = !digits.empty() && digits.find_first_not_of("0123456789.") == std::string_view::npos &&
                         points <= 1 && digits.front() != '.' && digits.back() != '.' && digits.size() <= 10 &&
                         (digits.front() != '0' || digits.size() == 1 || digits[1] == '.');
  return {!is_number ? Kind::Text : points == 0 ? Kind::Int : Kind::Float, text};
}

/// Matches messages at places in one text, by backtracking. White space does not count.
class Matcher {
public:
  Matcher(const StoryMessages& story, const boost::unordered_flat_set<std::string_view>& values, std::string_view text)
      : story_(story), values_(values), text_(text) {}

  /// Unless `to_end`, it may stop at any break between words. `fixed` becomes how much was the message's own text.
  /// Of the ways to part a text among slots, it takes that which leaves fewest with words that the story does not know.
  std::optional<Phrase> match(MessageId id, std::size_t start, bool to_end, std::size_t& fixed) {
    to_end_ = to_end;
    most_unknown_ = SIZE_MAX;
    std::optional<Phrase> best = match_once(id, start, fixed);
    while (best && to_end && best->fillings.size() > 1 && found_unknown_ > 0) {
      most_unknown_ = found_unknown_ - 1;
      std::size_t its_fixed = 0;
      std::optional<Phrase> better = match_once(id, start, its_fixed);
      if (!better || its_fixed < fixed) break;
      best = std::move(better);
    }
    return best;
  }

private:
  std::optional<Phrase> match_once(MessageId id, std::size_t start, std::size_t& fixed) {
    const Message& message = story_.all[id];
    phrase_ = {.message = id};
    phrase_.fillings.resize(message.arguments.size());
    if (!match({&message.parts, 0, nullptr}, start, 0, 0)) return std::nullopt;
    fixed = fixed_;
    phrase_.span = without_white_ends(text_.substr(start, end_ - start));
    return phrase_.span.empty() ? std::nullopt : std::optional(std::move(phrase_));
  }

  /// The parts that are still to match.
  struct Rest {
    const Parts* parts;
    std::size_t index;
    const Rest* outer;
  };

  [[nodiscard]] std::size_t past_space(std::size_t at) const {
    while (at < text_.size() && is_white(text_[at])) ++at;
    return at;
  }

  bool match(Rest rest, std::size_t at, std::size_t fixed, int depth) {
    constexpr int deepest = 400;
    if (--steps_left_ < 0 || depth > deepest) return false;
    while (rest.index == rest.parts->size() && rest.outer != nullptr) rest = *rest.outer;
    if (rest.index == rest.parts->size()) {
      fixed_ = fixed;
      end_ = at;
      found_unknown_ = unknown_;
      return to_end_ ? past_space(at) == text_.size() : is_break(text_, at);
    }
    const Part& part = (*rest.parts)[rest.index++];
    if (part.kind == Part::Kind::Slot) return match_slot(part, rest, past_space(at), fixed, depth + 1);
    if (part.kind == Part::Kind::Select) return match_select(part, rest, at, fixed, depth + 1);
    if (!part.text.empty() && is_white(part.text.front()) && !is_break(text_, at)) return false;
    for (const char c : part.text) {
      if (is_white(c)) continue;
      at = past_space(at);
      if (at == text_.size() || text_[at] != c) return false;
      ++at;
      ++fixed;
    }
    return (part.text.empty() || !is_white(part.text.back()) || is_break(text_, at)) &&
           match(rest, at, fixed, depth + 1);
  }

  /// A branch with text goes first, since a slot after an empty one could swallow that text.
  bool match_select(const Part& part, const Rest& rest, std::size_t at, std::size_t fixed, int depth) {
    for (const bool worded : {true, false}) {
      for (std::uint32_t index = 0; index < part.branches.size(); ++index) {
        if (part.branches[index].empty() == worded) continue;
        if (!match({&part.branches[index], 0, &rest}, at, fixed, depth)) continue;
        phrase_.fillings[part.argument].branch = index;
        return true;
      }
    }
    return false;
  }

  bool match_slot(const Part& part, const Rest& rest, std::size_t at, std::size_t fixed, int depth) {
    const auto ends_at = [&](std::size_t end) {
      // So that a step takes no longer in a long text.
      constexpr std::size_t longest_value = 200;
      const std::string_view words = text_.substr(at, std::min(end - at, longest_value));
      const std::size_t before = unknown_;
      unknown_ += values_.contains(words) || guess_value(words).kind != vm::NotedValue::Kind::Text ? 0 : 1;
      const bool fits = --steps_left_ >= 0 && unknown_ <= most_unknown_ && match(rest, end, fixed, depth);
      unknown_ = before;
      if (!fits) return false;
      Filling& filling = phrase_.fillings[part.argument];
      const std::size_t start = at - (at > 0 && is_white(text_[at - 1]) && end > at && !follows_space(rest) ? 1 : 0);
      filling = {none, true, guess_value(text_.substr(start, end - start))};
      return true;
    };
    for (std::size_t end = at + 1; end <= text_.size() && steps_left_ > 0; ++end) {
      const bool splits = end < text_.size() && is_inside_code_point(text_[end]);
      if (!splits && !is_white(text_[end - 1]) && ends_at(end)) return true;
    }
    return ends_at(at);
  }

  /// Whether the message itself may have put the space that stands before the slot just passed.
  static bool follows_space(const Rest& rest) {
    if (rest.index < 2) return true;
    const Part& before = (*rest.parts)[rest.index - 2];
    return before.kind == Part::Kind::Select || (!before.text.empty() && is_white(before.text.back()));
  }

  const StoryMessages& story_;
  const boost::unordered_flat_set<std::string_view>& values_;
  std::string_view text_;
  Phrase phrase_;
  std::size_t unknown_ = 0;  // How many of the slots so far hold unknown words.
  std::size_t most_unknown_ = 0;
  std::size_t found_unknown_ = 0;
  bool to_end_ = false;
  std::size_t fixed_ = 0;
  std::size_t end_ = 0;
  std::int64_t steps_left_ = 400'000;  // For the whole text, so that no string of the host's can take long.
};

}  // namespace

Recogniser::Recogniser(const StoryMessages& story) : story_(story) {
  for (MessageId id = 0; id < story.all.size(); ++id) {
    const Message& message = story.all[id];
    const std::string_view anchor = anchors_.emplace_back(longest_word(message.parts));
    if (!message.has_words || id == story.list_joiner) continue;
    if (message.is_value()) {
      const std::string_view text = without_white_ends(message.parts.front().text);
      values_.insert(text);
      if (message.kind == Message::Kind::String) constants_.insert({{{text, message.group}, id}, {{text, none}, id}});
    }
    worded_.push_back(id);
    // "{noun}s" would fit a player who is called James.
    const auto is_slot = [](const Argument& argument) { return !argument.is_select(); };
    const bool too_loose = anchor.size() < 2 && std::ranges::any_of(message.arguments, is_slot);
    if (!too_loose && message.group != none) groups_[message.group].push_back(id);
  }
}

MessageId Recogniser::constant(std::string_view text, Holder group) const {
  auto found = constants_.find({text, group});
  if (found == constants_.end()) found = constants_.find({text, none});
  return found != constants_.end() ? found->second : none;
}

Phrases Recogniser::line(std::string_view text, MessageId near) const { return among(text, worded_, near); }

Phrases Recogniser::choice(std::string_view text, MessageId offer) const {
  std::size_t fixed = 0;
  std::optional<Phrase> phrase = Matcher(story_, values_, text).match(offer, 0, true, fixed);
  return phrase ? Phrases{std::move(*phrase)} : Phrases();
}

Phrases Recogniser::value(std::string_view text, Holder group) const {
  const auto found = groups_.find(group);
  return found != groups_.end() ? among(text, found->second, none) : Phrases();
}

Phrases Recogniser::among(std::string_view text, std::span<const MessageId> all, MessageId near) const {
  constexpr std::size_t longest_text = 16 << 10;
  if (text.size() > longest_text) return {};
  std::vector<MessageId> candidates;
  for (const MessageId id : all) {
    if (text.find(anchors_[id]) != std::string_view::npos) candidates.push_back(id);
  }
  if (candidates.empty()) return {};
  if (near != none)
    std::ranges::stable_sort(candidates, {},
                             [&](MessageId id) { return id <= near ? near - id : 4 * std::size_t{id - near}; });

  Matcher matcher(story_, values_, text);
  std::size_t most_fixed = 0;
  const auto best_at = [&](std::size_t at, bool to_end) {
    std::optional<Phrase> best;
    most_fixed = 0;
    for (const MessageId id : candidates) {
      std::size_t fixed = 0;
      std::optional<Phrase> phrase = matcher.match(id, at, to_end, fixed);
      if (!phrase || fixed <= most_fixed) continue;
      best = std::move(phrase);
      most_fixed = fixed;
    }
    return best;
  };
  std::optional<Phrase> whole = best_at(0, true);
  const std::size_t fixed_in_whole = most_fixed;
  if (whole && story_.all[whole->message].is_constant()) return {std::move(*whole)};

  // It may be several pieces in a row. Words that fit none are allowed only beside those that are joined to anything.
  Phrases pieces;
  std::size_t fixed_in_pieces = 0;
  bool has_other_words = false;
  for (std::size_t at = 0; at < text.size();) {
    std::optional<Phrase> piece = !is_white(text[at]) && is_break(text, at) ? best_at(at, false) : std::nullopt;
    has_other_words |= !piece && !is_white(text[at]) && text[at] != ',';
    at = piece ? static_cast<std::size_t>(piece->span.data() - text.data()) + piece->span.size() : at + 1;
    if (!piece) continue;
    fixed_in_pieces += most_fixed;
    pieces.push_back(std::move(*piece));
  }
  const auto is_joined = [&](const Phrase& piece) { return story_.all[piece.message].is_piece; };
  if (whole && (fixed_in_whole >= fixed_in_pieces || !std::ranges::all_of(pieces, is_joined)))
    return {std::move(*whole)};
  if (has_other_words) std::erase_if(pieces, std::not_fn(is_joined));
  return pieces;
}

}  // namespace troupe::locale
