#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace troupe::locale {

/// An argument with a style of its own, such as `{n, number, percent}` or `{n, spellout}`. Any thread may use it.
class NumberStyle {
public:
  virtual ~NumberStyle() = default;
  virtual void write(double number, std::string& out) const = 0;
};

/// A message in ICU's MessageFormat, as ICU parses it. Its text is UTF-8, so that wording a line converts nothing.
struct Pattern {
  struct Case;

  struct Node {
    enum class Kind : std::uint8_t {
      Text,
      Value,  ///< `{name}`, perhaps with a style.
      Count,  ///< The `#` of a plural, whose name and offset it has.
      Select,
      Plural,
      Ordinal,
    };

    Kind kind = Kind::Text;
    std::string text = {};
    std::uint32_t name = 0;  ///< In `names`.
    std::vector<Case> cases = {};
    double offset = 0;
    std::shared_ptr<const NumberStyle> style = {};
    bool is_tidy = false;  ///< Its text is known to pass `locale::is_tidy`.
  };

  struct Case {
    std::string key;              ///< Without the `=` of an exact one.
    std::optional<double> exact;  ///< For a plural's `=1`.
    std::vector<Node> nodes;
  };

  /// Throws `InvalidArgument`, which says what is wrong and near what.
  static Pattern parse(std::string_view text, const std::string& language);
  static Pattern literal(std::string_view text) { return {{{.text = std::string(text)}}, {}}; }

  std::vector<Node> nodes;
  std::vector<std::string> names;  ///< Of its arguments.
};

/// Whether all of a text's white space is single spaces.
bool is_tidy(std::string_view text);

/// Whether a select's key stands for a value. A key cannot hold a space or a sign, so an underscore stands for one.
bool is_key_of(std::string_view key, std::string_view text);

/// The case that a select or a plural takes when no other fits. ICU makes sure that there is one.
const Pattern::Case& other_case(const Pattern::Node& node);

}  // namespace troupe::locale
