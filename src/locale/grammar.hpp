#pragma once

// The only files that include ICU are grammar.cpp and pattern.cpp.

#include <memory>
#include <string>
#include <string_view>

namespace troupe::locale {

/// How one language writes and counts numbers. Any thread may use it.
class Grammar {
public:
  explicit Grammar(std::string tag);
  ~Grammar();

  [[nodiscard]] const std::string& tag() const { return tag_; }
  /// Whether it puts spaces between words.
  [[nodiscard]] bool is_spaced() const { return spaced_; }

  /// With every digit that it has, as ink prints it.
  void write_number(double number, std::string& out) const;
  /// Such as `one`, `few` or `other`.
  [[nodiscard]] std::string plural_form(double number, bool ordinal) const;

private:
  struct Rules;

  std::string tag_;
  bool spaced_;
  std::unique_ptr<const Rules> rules_;
};

/// Whether ICU knows the language of a tag.
bool has_grammar(const std::string& tag);

/// Whether a catalog in language `general` stands in for one in `specific`, as `fr` does for `fr-CA` and for itself.
bool falls_back_to(std::string_view specific, std::string_view general);

}  // namespace troupe::locale
