#include "locale/message.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <fmt/format.h>

namespace troupe::locale {
namespace {

bool any_part(const Parts& parts, const auto& test) {
  return std::ranges::any_of(parts, [&](const Part& part) {
    return test(part) || std::ranges::any_of(part.branches, [&](const Parts& inner) { return any_part(inner, test); });
  });
}

/// The most that one line can show.
std::size_t count_slots(const Parts& parts) {
  std::size_t count = 0;
  for (const Part& part : parts) {
    std::size_t most = part.kind == Part::Kind::Slot ? 1 : 0;
    for (const Parts& branch : part.branches) most = std::max(most, count_slots(branch));
    count += most;
  }
  return count;
}

class ArgumentNamer {
public:
  ArgumentNamer(Message& message, bool shares) : arguments_(message.arguments), shares_(shares) {}

  void name(Parts& parts, bool optional) {
    for (Part& part : parts) {
      if (part.kind == Part::Kind::Text) continue;
      part.argument = part.kind == Part::Kind::Slot ? add_slot(part, optional) : add_select(part, optional);
      for (Parts& branch : part.branches) name(branch, true);
    }
  }

private:
  std::uint32_t add(std::string name, const Part& part, bool optional) {
    std::uint32_t& uses = uses_[name];
    std::string free = name;
    while (!names_.insert(free).second) free = fmt::format("{}{}", name, ++uses + 1);
    arguments_.push_back({.name = std::move(free), .expression = part.expression, .optional = optional});
    return static_cast<std::uint32_t>(arguments_.size() - 1);
  }

  /// Only a slot that is a variable has that variable's name, so that no other hides it from a translator.
  std::uint32_t add_slot(const Part& part, bool optional) {
    const Expression& value = *part.expression;
    if (!value.is_variable) {
      const bool is_call = value.calls && value.ink.starts_with(value.name + '(');
      return add(is_call ? value.name : value.name.empty() ? "value" : value.name + "_value", part, optional);
    }
    const auto [known, added] = variables_.try_emplace(value.name);
    if (added || !shares_) return known->second = add(value.name, part, optional);
    arguments_[known->second].optional &= optional;
    return known->second;
  }

  std::uint32_t add_select(const Part& part, bool optional) {
    const Expression* condition = part.expression;
    const std::uint32_t index = add(condition == nullptr      ? "seq"
                                    : condition->name.empty() ? "if"
                                                              : "if_" + condition->name,
                                    part, optional);
    std::vector<std::string>& keys = arguments_[index].keys;
    for (std::size_t number = 1; number < part.branches.size(); ++number)
      keys.push_back(condition != nullptr && part.branches.size() == 2 ? "yes" : fmt::to_string(number));
    keys.emplace_back("other");
    return index;
  }

  std::vector<Argument>& arguments_;
  bool shares_;
  std::set<std::string> names_;
  std::map<std::string, std::uint32_t> uses_;
  std::map<std::string, std::uint32_t> variables_;
};

/// In MessageFormat an apostrophe starts a quotation only before a brace or another apostrophe.
std::string escaped(std::string_view text, bool brace_follows) {
  const std::size_t brace = text.find_first_of("{}");
  std::string out;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (at == brace) out += '\'';
    out += text[at];
    const bool last = at + 1 == text.size();
    if (text[at] == '\'' && (at + 1 >= brace || (last ? brace_follows : text[at + 1] == '\''))) out += '\'';
  }
  return brace == std::string_view::npos ? out : out + '\'';
}

class Speller {
public:
  Speller(const Message& message, std::string (*change)(std::string_view)) : message_(message), change_(change) {}

  std::string spell(const Parts& parts, bool outermost) {
    std::string out;
    std::string text;
    const auto flush = [&](bool at_end) {
      if (outermost && at_end && text.ends_with(' ')) text.pop_back();
      out += message_.is_constant() ? change_(text) : escaped(change_(text), !outermost || !at_end);
      text.clear();
    };
    for (const Part& part : parts) {
      for (const char c : part.text) {
        if (!is_white(c) || (text.empty() ? !outermost || !out.empty() : text.back() != ' '))
          text += is_white(c) ? ' ' : c;
      }
      if (part.kind == Part::Kind::Text) continue;
      flush(false);
      const Argument& argument = message_.arguments[part.argument];
      out += '{' + argument.name + (argument.is_select() ? ", select," : "");
      for (std::size_t index = 0; index < part.branches.size(); ++index)
        out += fmt::format(" {} {{{}}}", argument.keys[index], spell(part.branches[index], false));
      out += '}';
    }
    flush(true);
    return out;
  }

private:
  const Message& message_;
  std::string (*change_)(std::string_view);
};

}  // namespace

std::string_view to_string(Message::Kind kind) {
  constexpr std::array<std::string_view, 4> names{"line", "choice", "string", "list item"};
  return names[static_cast<std::size_t>(kind)];
}

std::uint32_t Message::argument_named(std::string_view name) const {
  const auto found = std::ranges::find(arguments, name, &Argument::name);
  return found == arguments.end() ? none : static_cast<std::uint32_t>(found - arguments.begin());
}

void name_arguments(Message& message, bool may_change) {
  may_change |= any_part(message.parts, [](const Part& part) { return part.expression && part.expression->calls; });
  ArgumentNamer(message, !may_change).name(message.parts, false);
  message.source = spell(message, [](std::string_view text) { return std::string(text); });
  message.has_words = any_part(message.parts, [](const Part& part) { return !without_white_ends(part.text).empty(); });
  message.exported = message.has_words || count_slots(message.parts) > 1;
}

std::string spell(const Message& message, std::string (*change)(std::string_view)) {
  return Speller(message, change).spell(message.parts, true);
}

}  // namespace troupe::locale
