#include "save/plain_variables.hpp"

#include <charconv>
#include <utility>

#include "save/format.hpp"
#include "story/builtins.hpp"

namespace troupe::save {
namespace {

class Splitter {
public:
  Splitter(const Stage& stage, std::string_view save) : stage_(stage), text_(save) {}

  std::optional<SplitSave> split() {
    if (!accept(save_opening) || !accept(globals_opening)) return std::nullopt;
    split_.cells.reserve(stage_.identities.variables.size());
    split_.rest.append(save_opening).append(globals_opening);
    const bool as_written =
        members([&](const Identities::Variable& variable) { return accept(variable.key()) && value(variable); }) &&
        accept(global_ids_opening) &&
        members([&](const Identities::Variable& variable) { return accept(variable.id_member); }) &&
        text_.starts_with('}');
    if (!as_written) return std::nullopt;
    split_.rest += text_;
    return std::move(split_);
  }

private:
  [[TROUPE_ALWAYS_INLINE]] bool accept(std::string_view expected) {
    if (text_.size() < expected.size() || !text_.starts_with(expected)) return false;
    text_.remove_prefix(expected.size());
    return true;
  }

  bool members(const auto& read) {
    bool first = true;
    for (const Identities::Variable& variable : stage_.identities.variables) {
      if (stage_.rules.scopes[variable.global] != Scope::Local) continue;
      if (!(std::exchange(first, false) || accept(",")) || !read(variable)) return false;
    }
    return true;
  }

  bool value(const Identities::Variable& variable) {
    if (accept(R"({"Int":)")) {
      std::int32_t number = 0;
      const auto [end, error] = std::from_chars(text_.data(), text_.data() + text_.size(), number);
      const auto digits = static_cast<std::size_t>(end - text_.data());
      const bool padded = text_.starts_with("-0") || (digits > 1 && text_.starts_with('0'));
      text_.remove_prefix(digits);
      split_.cells.push_back({variable.global, vm::Value::integer(number)});
      return error == std::errc() && !padded && accept("}");
    }
    if (const bool truth = accept(R"({"Bool":true})"); truth || accept(R"({"Bool":false})")) {
      split_.cells.push_back({variable.global, vm::Value::boolean(truth)});
      return true;
    }
    const std::string_view other = text_.substr(0, value_size());
    text_.remove_prefix(other.size());
    split_.rest.append(split_.rest.ends_with('{') ? "" : ",").append(variable.key()).append(other);
    return true;
  }

  /// Up to the first comma or closing bracket that is outside every bracket and string.
  [[nodiscard]] std::size_t value_size() const {
    std::size_t depth = 0;
    bool in_string = false;
    for (std::size_t at = 0; at < text_.size(); ++at) {
      const char sign = text_[at];
      at += sign == '\\' ? 1 : 0;
      in_string ^= sign == '"';
      if (in_string) continue;
      const bool closes = sign == '}' || sign == ']';
      if (depth == 0 && (closes || sign == ',')) return at;
      if (closes) --depth;
      if (sign == '{' || sign == '[') ++depth;
    }
    return text_.size();
  }

  const Stage& stage_;
  std::string_view text_;
  SplitSave split_;
};

}  // namespace

std::optional<SplitSave> split_plain_variables(const Stage& stage, std::string_view save) {
  return Splitter(stage, save).split();
}

}  // namespace troupe::save
