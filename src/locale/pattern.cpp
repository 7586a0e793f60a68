#include "locale/pattern.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>

#include <fmt/core.h>
#include <unicode/messagepattern.h>
#include <unicode/msgfmt.h>

#include <troupe/error.hpp>

namespace troupe::locale {
namespace {

std::string utf8_of(const icu::UnicodeString& text) {
  std::string bytes;
  return text.toUTF8String(bytes);
}

[[noreturn]] void refuse_pattern(const std::string& problem) { throw Error(ErrorCode::InvalidArgument, problem); }

class IcuNumberStyle final : public NumberStyle {
public:
  IcuNumberStyle(const icu::UnicodeString& pattern, const std::string& language, UErrorCode& status)
      : format_(pattern, icu::Locale::forLanguageTag(language, status), status) {}

  void write(double number, std::string& out) const override {
    const icu::Formattable argument(number);
    icu::UnicodeString text;
    icu::FieldPosition ignored(icu::FieldPosition::DONT_CARE);
    UErrorCode status = U_ZERO_ERROR;
    const std::scoped_lock lock(mutex_);
    format_.format(&argument, 1, text, ignored, status).toUTF8String(out);
  }

private:
  mutable std::mutex mutex_;  // ICU's formats fill caches as they are used.
  icu::MessageFormat format_;
};

class PatternReader {
  using Node = Pattern::Node;

public:
  PatternReader(const icu::MessagePattern& parsed, const std::string& language, Pattern& out)
      : parsed_(parsed), text_(parsed.getPatternString()), language_(language), out_(out) {}

  /// Reads the message that starts at a part. `plural` is the nearest around it, if any is.
  std::vector<Node> read_message(std::int32_t start, const Node* plural = nullptr, bool in_select = false) {
    std::vector<Node> nodes;
    const std::int32_t limit = parsed_.getLimitPartIndex(start);
    std::int32_t from = parsed_.getPart(start).getLimit();
    for (std::int32_t index = start + 1;; ++index) {
      const icu::MessagePattern::Part& part = parsed_.getPart(index);
      if (part.getIndex() > from)
        add_text(utf8_of(text_.tempSubStringBetween(from, part.getIndex())), in_select ? plural : nullptr, nodes);
      if (index == limit) return nodes;
      if (part.getType() == UMSGPAT_PART_TYPE_REPLACE_NUMBER && plural != nullptr) nodes.push_back(count_of(*plural));
      if (part.getType() == UMSGPAT_PART_TYPE_ARG_START) {
        nodes.push_back(read_argument(index, plural));
        index = parsed_.getLimitPartIndex(index);
      }
      from = parsed_.getPart(index).getLimit();
    }
  }

private:
  static Node count_of(const Node& plural) {
    return {.kind = Node::Kind::Count, .name = plural.name, .offset = plural.offset};
  }

  /// ICU takes a `#` for text in a select inside a plural, where every translator means the number.
  static void add_text(std::string_view text, const Node* counted, std::vector<Node>& nodes) {
    for (const char c : text) {
      if (c == '#' && counted != nullptr) {
        nodes.push_back(count_of(*counted));
        continue;
      }
      if (nodes.empty() || nodes.back().kind != Node::Kind::Text) nodes.emplace_back();
      nodes.back().text += c;
    }
  }

  Node read_argument(std::int32_t start, const Node* plural) {
    const std::int32_t limit = parsed_.getLimitPartIndex(start);
    const std::string name = utf8_of(parsed_.getSubstring(parsed_.getPart(start + 1)));
    const auto [known, added] = numbers_.try_emplace(name, out_.names.size());
    if (added) out_.names.push_back(name);
    Node node{.kind = Node::Kind::Value, .name = known->second};
    switch (parsed_.getPart(start).getArgType()) {
    case UMSGPAT_ARG_TYPE_NONE: return node;
    case UMSGPAT_ARG_TYPE_SIMPLE: node.style = read_style(start, limit); return node;
    case UMSGPAT_ARG_TYPE_CHOICE: refuse_pattern(fmt::format("'{}' is of the old type 'choice'; use 'plural'", name));
    case UMSGPAT_ARG_TYPE_PLURAL: node.kind = Node::Kind::Plural; break;
    case UMSGPAT_ARG_TYPE_SELECT: node.kind = Node::Kind::Select; break;
    case UMSGPAT_ARG_TYPE_SELECTORDINAL: node.kind = Node::Kind::Ordinal; break;
    }
    std::int32_t index = start + 2;
    if (is_number(index)) node.offset = parsed_.getNumericValue(parsed_.getPart(index++));
    for (; index < limit; index = parsed_.getLimitPartIndex(index) + 1) {
      Pattern::Case& one = node.cases.emplace_back();
      one.key = utf8_of(parsed_.getSubstring(parsed_.getPart(index++)));
      if (is_number(index)) {
        one.exact = parsed_.getNumericValue(parsed_.getPart(index++));
        one.key.erase(0, 1);
      }
      constexpr std::array forms{"zero", "one", "two", "few", "many", "other"};
      if (node.kind != Node::Kind::Select && !one.exact && std::ranges::count(forms, one.key) == 0) {
        refuse_pattern(
            fmt::format("'{}' is no plural form; write zero, one, two, few, many or other in English, or "
                        "an exact number as =2",
                        one.key));
      }
      one.nodes = node.kind == Node::Kind::Select ? read_message(index, plural, true) : read_message(index, &node);
    }
    return node;
  }

  [[nodiscard]] bool is_number(std::int32_t index) const {
    return icu::MessagePattern::Part::hasNumericValue(parsed_.getPartType(index)) != 0;
  }

  /// Null for a plain `number`, which needs none.
  [[nodiscard]] std::shared_ptr<const NumberStyle> read_style(std::int32_t start, std::int32_t limit) const {
    if (limit == start + 3 && utf8_of(parsed_.getSubstring(parsed_.getPart(start + 2))) == "number") return nullptr;
    const icu::UnicodeString rest =
        text_.tempSubStringBetween(parsed_.getPart(start + 1).getLimit(), parsed_.getPart(limit).getLimit());
    UErrorCode status = U_ZERO_ERROR;
    auto style = std::make_shared<IcuNumberStyle>(icu::UnicodeString(u"{0").append(rest), language_, status);
    if (U_FAILURE(status) != 0) {
      refuse_pattern(fmt::format("ICU knows no such type or style as in '{{{}{}'; use one such as 'number' or 'plural'",
                                 utf8_of(parsed_.getSubstring(parsed_.getPart(start + 1))), utf8_of(rest)));
    }
    return style;
  }

  const icu::MessagePattern& parsed_;
  const icu::UnicodeString& text_;
  const std::string& language_;
  Pattern& out_;
  std::map<std::string, std::uint32_t> numbers_;
};

/// ICU's parser recurses, and would go deeper than a stack allows.
void check_nesting(std::string_view text) {
  constexpr int deepest = 600;
  constexpr std::ptrdiff_t most_braces = 4000;
  int depth = 0;
  for (const char c : text) {
    depth = std::max(0, depth + (c == '{' ? 1 : c == '}' ? -1 : 0));
    if (depth > deepest) refuse_pattern(fmt::format("its braces nest more than {} deep; close them", deepest));
  }
  // A quoted brace closes nothing.
  if (text.find("'}") != std::string_view::npos && std::ranges::count(text, '{') > most_braces)
    refuse_pattern(fmt::format("it has more than {} braces; split the line", most_braces));
}

}  // namespace

Pattern Pattern::parse(std::string_view text, const std::string& language) {
  if (text.find_first_of("{'") == std::string_view::npos) return literal(text);
  check_nesting(text);
  UErrorCode status = U_ZERO_ERROR;
  UParseError place{};
  const icu::MessagePattern parsed(icu::UnicodeString::fromUTF8(text), &place, status);
  if (status == U_UNMATCHED_BRACES)
    refuse_pattern("a '{' is never closed; close it, and write an apostrophe before a brace twice, as in l''{item}");
  if (status == U_DEFAULT_KEYWORD_MISSING) refuse_pattern("a select or plural has no 'other {...}'; add that case");
  if (U_FAILURE(status) != 0) {
    refuse_pattern(fmt::format("it is not MessageFormat at '{}'; write a slot as {{name}}, and a plain brace as '{{'",
                               utf8_of(icu::UnicodeString(place.postContext))));
  }
  Pattern pattern;
  pattern.nodes = PatternReader(parsed, language, pattern).read_message(0);
  return pattern;
}

bool is_tidy(std::string_view text) {
  char last = 0;
  for (const char c : text) {
    if (c == '\t' || c == '\n' || (c == ' ' && last == ' ')) return false;
    last = c;
  }
  return true;
}

bool is_key_of(std::string_view key, std::string_view text) {
  return (key == "yes" && text == "true") || std::ranges::equal(key, text, [](char in_key, char c) {
           const bool is_sign = (c >= ' ' && c < '0') || (c > '9' && c < 'A');
           return in_key == c || (in_key == '_' && is_sign);
         });
}

const Pattern::Case& other_case(const Pattern::Node& node) {
  return *std::ranges::find(node.cases, "other", &Pattern::Case::key);
}

}  // namespace troupe::locale
