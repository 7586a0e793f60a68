#include "align/align.hpp"

#include <algorithm>
#include <vector>

#include "align/evidence.hpp"
#include "align/gaps.hpp"
#include "align/scopes.hpp"

namespace troupe::align {
namespace {

class Aligner {
  using Kind = Element::Kind;

public:
  Aligner(const Outline& old_outline, const Index& index)
      : olds_(old_outline), nows_(index.outline), index_(index), alignment_(old_outline, index.outline) {}

  Alignment run(const Renamer& renamed) {
    constexpr int most_rounds = 8;
    pair_names(renamed);
    pair_unchanged_scopes(alignment_);
    pair_unique_words();
    for (int round = 0; round < most_rounds && alignment_.pairs() < olds_.elements().size(); ++round) {
      const std::size_t before = alignment_.pairs();
      follow_renamed_scopes(alignment_, index_);
      follow_inner_names(alignment_, index_);
      pair_unchanged_scopes(alignment_);
      fill_gaps(alignment_);
      pair_moves();
      if (alignment_.pairs() == before) break;
    }
    return std::move(alignment_);
  }

private:
  struct Proposal {
    const Element* old;
    const Element* now;
    float weight;
  };

  [[nodiscard]] bool is_open(const Element& old) const {
    return !old.is(Kind::Scope) && alignment_.now(&old) == nullptr;
  }

  void pair_if_there(const Element& old, const Element* now) {
    if (now != nullptr) alignment_.pair(old, *now);
  }

  void pair_names(const Renamer& renamed) {
    for (const Element& old : olds_.elements()) {
      const Element* now = old.line_id != 0 ? index_.with_line_id(old.line_id) : nullptr;
      if (now != nullptr && now->is(Kind::Choice) == old.is(Kind::Choice)) alignment_.pair(old, *now);
    }
    std::vector<const Element*> missing;
    for (const Element& old : olds_.elements()) {
      if (!old.is(Kind::Scope) && old.name.empty()) continue;
      pair_if_there(old, index_.named(olds_.path(old)));
      if (alignment_.now(&old) == nullptr) missing.push_back(&old);
    }
    for (const Element* old : missing) {
      const std::string path = renamed ? renamed(olds_.path(*old)) : "";
      if (!path.empty()) pair_if_there(*old, index_.named(path));
    }
    for (const Element* old : missing) {
      const Element* now = old->has(Element::UniqueLabel) ? index_.with_unique_label(old->name) : nullptr;
      if (now != nullptr && now->kind == old->kind) alignment_.pair(*old, *now);
    }
  }

  /// Lines go first, since a choice leans on them.
  void pair_unique_words() {
    for (const bool lines : {true, false}) {
      for (const Element& old : olds_.elements()) {
        if (!is_open(old) || old.is(Kind::Line) != lines || !old.has(Element::UniqueInScope) || old.sketch.empty())
          continue;
        const Element* home = alignment_.home(old);
        std::span twins = home != nullptr ? index_.twins_of(old, home) : std::span<const Index::Entry>();
        if (twins.empty() && old.has(Element::UniqueInStory)) twins = index_.twins_of(old);
        const Element* now = twins.size() == 1 ? nows_.find(twins.front().second) : nullptr;
        if (now != nullptr && alignment_.was(now) == nullptr && weigh(alignment_, old, *now, Lead::Elsewhere) > 0)
          alignment_.pair(old, *now);
      }
    }
  }

  /// Adds an element and the siblings on both sides of it.
  void add_around(const Element* middle, Elements& found) const {
    constexpr int reach = 8;
    for (const bool onward : {false, true}) {
      const Element* at = middle;
      for (int count = 0; at != nullptr && count < reach; ++count) {
        found.push_back(at);
        at = onward ? nows_.next_sibling(*at) : nows_.find(at->previous);
      }
    }
  }

  /// Adds what is next to an element in one direction, past whatever only leads on.
  void add_next_to(const Element* from, Direction direction, Elements& found) const {
    constexpr int most_steps = 4;
    for (int steps = 0; from != nullptr && steps < most_steps; ++steps) {
      const Element* inside =
          direction == &Element::after && from->is(Kind::Choice) ? nows_.first_child(*from) : nullptr;
      add_around(inside, found);
      from = nows_.find(from->*direction);
      if (from == nullptr || !from->is(Kind::Scope)) add_around(from, found);
    }
  }

  /// Where an element may have gone: to its twins, or along with something that was near it.
  [[nodiscard]] Elements candidates(const Element& old) const {
    constexpr std::size_t most_twins = 8;
    Elements found;
    const Element* home = alignment_.home(old);
    for (const std::span twins : {index_.twins_of(old, home), index_.twins_of(old)}) {
      if (twins.size() > most_twins) continue;
      for (const Index::Entry& twin : twins) found.push_back(nows_.find(twin.second));
    }
    if (const Element* parent = alignment_.now(olds_.find(old.parent))) {
      add_around(nows_.first_child(*parent), found);
      for (const Element* inner = nows_.find(parent->id + 1); inner != nullptr && inner->has(Element::InLine);
           inner = nows_.find(inner->end)) {
        found.push_back(inner);
      }
    }
    for (const auto& [towards, back] :
         {std::pair(&Element::before, &Element::after), {&Element::after, &Element::before}}) {
      const Elements beside = flank(olds_, old, towards);
      const auto matched = std::ranges::find_if(beside, [&](const Element* one) { return alignment_.now(one); });
      if (matched != beside.end()) add_next_to(alignment_.now(*matched), back, found);
    }
    for (const Element* child : body(olds_, old, 3)) {
      if (const Element* now = alignment_.now(child)) found.push_back(nows_.find(now->parent));
    }
    if (old.is(Kind::Choice)) {
      for (const Element* peer : peers(olds_, old)) add_around(alignment_.now(peer), found);
    }
    const auto unfit = [&](const Element* now) {
      return now == nullptr || now->kind != old.kind || alignment_.was(now);
    };
    found.erase(std::remove_if(found.begin(), found.end(), unfit), found.end());
    std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
  }

  /// Pairs two elements if each is clearly the other's best.
  void pair_moves() {
    constexpr float margin = 0.25F;
    struct Best {
      void note(float weight) { second = std::max(second, std::min(first, weight)), first = std::max(first, weight); }
      [[nodiscard]] bool is_clearly(float weight) const { return weight == first && second < first - margin; }
      float first = 0;
      float second = 0;
    };
    std::vector<Proposal> proposals;
    boost::unordered_flat_map<const Element*, Best> best;
    for (const Element& old : olds_.elements()) {
      if (!is_open(old)) continue;
      for (const Element* now : candidates(old)) {
        const float weight = weigh(alignment_, old, *now, Lead::Elsewhere);
        if (weight == 0) continue;
        proposals.push_back({&old, now, weight});
        best[&old].note(weight);
        best[now].note(weight);
      }
    }
    for (const Proposal& one : proposals) {
      if (best[one.old].is_clearly(one.weight) && best[one.now].is_clearly(one.weight))
        alignment_.pair(*one.old, *one.now);
    }
  }

  const Outline& olds_;
  const Outline& nows_;
  const Index& index_;
  Alignment alignment_;
};

}  // namespace

Alignment align(const Outline& old_outline, const Index& index, const Renamer& renamed) {
  return Aligner(old_outline, index).run(renamed);
}

}  // namespace troupe::align
