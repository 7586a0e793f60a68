#include "locale/sites.hpp"

#include <algorithm>
#include <iterator>

namespace troupe::locale {
namespace {

void add_each(const std::vector<std::uint32_t>& more, std::vector<std::uint32_t>& numbers) {
  for (const std::uint32_t number : more) {
    if (std::ranges::count(numbers, number) == 0) numbers.push_back(number);
  }
}

bool can_be_silent(const Parts& parts) {
  return std::ranges::all_of(parts, [](const Part& part) {
    return part.kind == Part::Kind::Select ? std::ranges::any_of(part.branches, can_be_silent)
                                           : part.kind == Part::Kind::Slot || part.spot == none;
  });
}

/// A select that made no note took a branch that prints nothing. Returns how many texts must then have been printed.
std::size_t settle_branches(const Parts& parts, Phrase& phrase) {
  std::size_t texts = 0;
  for (const Part& part : parts) {
    texts += part.kind == Part::Kind::Text && part.spot != none ? 1 : 0;
    if (part.kind != Part::Kind::Select) continue;
    std::uint32_t& branch = phrase.fillings[part.argument].branch;
    if (branch == none) {
      const auto is_blank = [](const Parts& one) {
        return std::ranges::all_of(
            one, [](const Part& inner) { return inner.kind == Part::Kind::Text && inner.spot == none; });
      };
      auto silent = std::ranges::find_if(part.branches, is_blank);
      if (silent == part.branches.end()) silent = std::ranges::find_if(part.branches, can_be_silent);
      branch = silent != part.branches.end() ? static_cast<std::uint32_t>(silent - part.branches.begin()) : 0;
    }
    texts += settle_branches(part.branches[branch], phrase);
  }
  return texts;
}

}  // namespace

/// A function's notes come before that of the slot that called it, and from deeper in the call stack.
class Sites::Reader {
public:
  Reader(const Sites& sites, std::string_view text, bool in_choice, Phrases& phrases)
      : sites_(sites), rest_(text), in_choice_(in_choice), phrases_(phrases) {}

  bool add(const vm::Note& note) {
    const Site& site = sites_.sites_[note.site];
    const Role& role =
        site.in_line.part == nullptr || (in_choice_ && site.in_choice.part != nullptr) ? site.in_choice : site.in_line;
    const bool is_slot = role.part->kind == Part::Kind::Slot;
    const std::string_view own = is_slot ? note.value.text : role.part->text;
    std::string_view span;
    if (!take(without_white_ends(own), span)) return false;

    Phrases printed;
    if (is_slot && role.part->expression->calls) printed = take_deeper(note.depth);
    bool space_before = !own.empty() && is_white(own.front());
    bool space_after = !own.empty() && is_white(own.back());
    if (!printed.empty()) {
      space_before = printed.front().space_before;
      space_after |= own.empty() && printed.back().space_after;
      span = spanning(printed.front().span, span.empty() ? printed.back().span : span);
    }
    if (!goes_on(role, note.depth)) {
      phrases_.push_back(
          {.message = role.message, .span = span, .variables = note.variables, .space_before = space_before});
      phrases_.back().fillings.resize(sites_.story_.all[role.message].arguments.size());
      open_.push_back({note.depth});
    }
    Phrase& phrase = phrases_.back();
    if (!span.empty()) phrase.span = phrase.span.empty() ? span : spanning(phrase.span, span);
    phrase.space_after = space_after;
    open_.back().next = role.order + 1;
    open_.back().texts += is_slot ? 0 : 1;
    for (const Branch& branch : role.branches) phrase.fillings[branch.argument].branch = branch.index;
    if (is_slot) phrase.fillings[role.part->argument] = {none, true, note.value, note.variables, std::move(printed)};
    return true;
  }

  bool finish() {
    settle(0);
    return without_white_ends(rest_).empty();
  }

private:
  /// How far one of `phrases_` has got.
  struct Open {
    std::uint32_t depth;
    std::uint32_t next = 0;
    std::size_t texts = 0;
  };

  /// Moves past a piece of the text, whose white space ink may have changed.
  bool take(std::string_view piece, std::string_view& span) {
    while (!piece.empty() && !rest_.empty() && is_white(rest_.front())) rest_.remove_prefix(1);
    std::size_t size = piece.size();
    if (!rest_.starts_with(piece)) {
      size = 0;
      for (const char c : piece) {
        if (is_white(c)) continue;
        while (size < rest_.size() && is_white(rest_[size])) ++size;
        if (size == rest_.size() || rest_[size] != c) return false;
        ++size;
      }
    }
    span = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return true;
  }

  [[nodiscard]] bool goes_on(const Role& role, std::uint32_t depth) const {
    if (phrases_.empty() || phrases_.back().message != role.message) return false;
    const auto is_open = [&](const Branch& branch) {
      const std::uint32_t taken = phrases_.back().fillings[branch.argument].branch;
      return taken == none || taken == branch.index;
    };
    return open_.back().depth == depth && open_.back().next <= role.order &&
           std::ranges::all_of(role.branches, is_open);
  }

  Phrases take_deeper(std::uint32_t depth) {
    std::size_t first = open_.size();
    while (first > 0 && open_[first - 1].depth > depth) --first;
    settle(first);
    const auto start = phrases_.begin() + static_cast<std::ptrdiff_t>(first);
    Phrases deeper(std::make_move_iterator(start), std::make_move_iterator(phrases_.end()));
    phrases_.erase(start, phrases_.end());
    return deeper;
  }

  /// Closes the phrases from `first` on, and drops those that said nothing.
  void settle(std::size_t first) {
    for (std::size_t index = first; index < open_.size(); ++index) {
      Phrase& phrase = phrases_[index];
      phrase.whole = settle_branches(sites_.story_.all[phrase.message].parts, phrase) == open_[index].texts;
    }
    open_.resize(first);
    phrases_.erase(std::remove_if(phrases_.begin() + static_cast<std::ptrdiff_t>(first), phrases_.end(),
                                  [](const Phrase& phrase) { return phrase.span.empty(); }),
                   phrases_.end());
  }

  const Sites& sites_;
  std::string_view rest_;
  bool in_choice_;
  Phrases& phrases_;
  boost::container::small_vector<Open, 8> open_;
};

Sites::Sites(const StoryMessages& story, const Renditions& renditions) : story_(story) {
  plan_->site_at.resize(story.program.layout.spot_count(), none);
  plan_->variables = renditions.variables;
  for (MessageId id = 0; id < story.all.size(); ++id) {
    if (story.all[id].is_value()) add_each(renditions.variables_of[id], value_variables_);
  }
  std::vector<std::uint32_t> counts;
  for (MessageId id = 0; id < story.all.size(); ++id) {
    Role role{id};
    add(story.all[id].parts, role, renditions.variables_of[id]);
    counts.push_back(role.order);
  }
  for (const Site& site : sites_) {
    const Role& role = site.in_line.part != nullptr ? site.in_line : site.in_choice;
    const Message& message = story.all[role.message];
    constants_.push_back({message.is_constant() ? role.message : none, role.order,
                          static_cast<std::uint32_t>(message.source.size()), role.order + 1 == counts[role.message]});
  }
}

void Sites::add(const Parts& parts, Role& role, const std::vector<std::uint32_t>& variables) {
  const Message& message = story_.all[role.message];
  const bool is_choice = message.kind == Message::Kind::Choice;
  for (const Part& part : parts) {
    for (std::uint32_t index = 0; index < part.branches.size(); ++index) {
      role.branches.push_back({part.argument, index});
      add(part.branches[index], role, variables);
      role.branches.pop_back();
    }
    if (part.spot == none) continue;
    std::uint32_t& site = plan_->site_at[part.spot];
    if (site == none) {
      site = static_cast<std::uint32_t>(sites_.size());
      sites_.emplace_back();
      plan_->sites.emplace_back();
    }
    role.part = &part;
    (is_choice ? sites_[site].in_choice : sites_[site].in_line) = role;
    ++role.order;
    story::NotePlan::Site& planned = plan_->sites[site];
    add_each(variables, planned.variables);
    if (part.kind == Part::Kind::Slot) add_each(value_variables_, planned.variables);
    if (is_choice) planned.constant_offer = message.is_constant() && variables.empty();
  }
}

bool Sites::read(std::string_view text, std::string_view notes, bool in_choice, Phrases& phrases,
                 std::string_view& variables) const {
  Reader reader(*this, text, in_choice, phrases);
  bool fits = true;
  for (vm::NoteReader all(notes); !all.done();) {
    const vm::Note note = all.note();
    if (note.site == none) {
      variables = note.variables;
    } else {
      fits = fits && reader.add(note);
    }
  }
  if (fits && reader.finish()) return true;
  phrases.clear();
  return false;
}

}  // namespace troupe::locale
