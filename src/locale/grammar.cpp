#include "locale/grammar.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include <fmt/core.h>
#include <unicode/locid.h>
#include <unicode/numberformatter.h>
#include <unicode/plurrule.h>
#include <unicode/uloc.h>

#include <troupe/translation.hpp>

namespace troupe {
namespace locale {
namespace {

icu::Locale locale_of(const std::string& tag) {
  UErrorCode status = U_ZERO_ERROR;
  return icu::Locale::forLanguageTag(tag, status);
}

std::unique_ptr<icu::PluralRules> plural_rules(const icu::Locale& locale, UPluralType type) {
  UErrorCode status = U_ZERO_ERROR;
  std::unique_ptr<icu::PluralRules> rules(icu::PluralRules::forLocale(locale, type, status));
  if (U_FAILURE(status) != 0)
    throw Error(ErrorCode::Io,
                fmt::format("ICU cannot load its plural rules ({}); install its data", u_errorName(status)));
  return rules;
}

}  // namespace

struct Grammar::Rules {
  explicit Rules(const icu::Locale& locale)
      : numbers(icu::number::NumberFormatter::withLocale(locale).precision(icu::number::Precision::unlimited())),
        plurals{plural_rules(locale, UPLURAL_TYPE_CARDINAL), plural_rules(locale, UPLURAL_TYPE_ORDINAL)} {
    for (std::size_t number = 0; number < small.size(); ++number) {
      const auto real = static_cast<double>(number);
      small[number] = {written(real), {form(real, false), form(real, true)}};
    }
  }

  [[nodiscard]] std::string written(double number) const {
    UErrorCode status = U_ZERO_ERROR;
    std::string text;
    return numbers.formatDouble(number, status).toTempString(status).toUTF8String(text);
  }

  [[nodiscard]] std::string form(double number, bool ordinal) const {
    std::string text;
    return plurals[ordinal ? 1 : 0]->select(number).toUTF8String(text);
  }

  /// Most numbers in a story are small, and a call of ICU's takes longer than a whole turn.
  struct Small {
    std::string text;
    std::array<std::string, 2> forms;
  };

  [[nodiscard]] const Small* find(double number) const {
    const bool is_small = number >= 0 && number < static_cast<double>(small.size()) && number == std::floor(number);
    return is_small ? &small[static_cast<std::size_t>(number)] : nullptr;
  }

  icu::number::LocalizedNumberFormatter numbers;
  std::array<std::unique_ptr<icu::PluralRules>, 2> plurals;
  std::array<Small, 1000> small;
};

Grammar::Grammar(std::string tag) : tag_(std::move(tag)), rules_(std::make_unique<Rules>(locale_of(tag_))) {
  constexpr std::array unspaced{"ja", "zh", "yue"};
  spaced_ = std::ranges::none_of(unspaced, [&](const char* language) { return falls_back_to(tag_, language); });
}

Grammar::~Grammar() = default;

void Grammar::write_number(double number, std::string& out) const {
  const Rules::Small* known = rules_->find(number);
  known != nullptr ? out += known->text : out += rules_->written(number);
}

std::string Grammar::plural_form(double number, bool ordinal) const {
  const Rules::Small* known = rules_->find(number);
  return known != nullptr ? known->forms[ordinal ? 1 : 0] : rules_->form(number, ordinal);
}

bool has_grammar(const std::string& tag) {
  const std::string language = locale_of(tag).getLanguage();
  for (std::int32_t index = 0; index < uloc_countAvailable(); ++index) {
    if (falls_back_to(uloc_getAvailable(index), language)) return true;
  }
  return false;
}

bool falls_back_to(std::string_view specific, std::string_view general) {
  const auto plain = [](char c) {
    return c == '_' ? '-' : c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  };
  // After a POSIX locale's name come its encoding and its variant.
  const bool at_break = specific.size() == general.size() ||
                        (specific.size() > general.size() &&
                         std::string_view("-_.@").find(specific[general.size()]) != std::string_view::npos);
  return !general.empty() && at_break &&
         std::ranges::equal(specific.substr(0, general.size()), general, {}, plain, plain);
}

}  // namespace locale

std::string language_tag(std::string_view tag) {
  std::string spelt(tag.substr(0, tag.find_first_of(".@")));
  std::ranges::replace(spelt, '_', '-');
  UErrorCode status = U_ZERO_ERROR;
  const icu::Locale parsed = icu::Locale::forLanguageTag(spelt, status);
  const auto usual = parsed.toLanguageTag<std::string>(status);
  const std::size_t letters = std::string_view(parsed.getLanguage()).size();
  if (U_FAILURE(status) == 0 && letters >= 2 && letters <= 3) return usual;
  throw Error(ErrorCode::InvalidArgument,
              fmt::format("'{}' is not a language's tag; write one such as fr, pt-BR or zh-Hant", tag));
}

}  // namespace troupe
