#include "align/evidence.hpp"

#include <algorithm>

namespace troupe::align {
namespace {

// Likeness, from 0 to 1.
constexpr float retouched = 0.84F;  ///< A typo was fixed, or a small word added.
constexpr float reworded = 0.5F;    ///< About half of it is left. Another word in a short text can leave as much.
constexpr float unlike = 0.4F;
constexpr float unrelated = 0.3F;

/// A text of this weight is no stock phrase.
constexpr int distinctive = 12;

/// What the statements on one side of two elements have in common.
struct FlankEvidence {
  bool nearest = false;  ///< The nearest that the old one had is still there, or neither has any.
  bool any = false;      ///< Some statement that says enough is.
  bool settled = false;  ///< Some statement there is matched already.
  bool intact = false;   ///< The nearest is not only there, but at most retouched.
  float score = 0;
};

struct BodyEvidence {
  float best = 0;      ///< The likeness of the most alike statements.
  float distinct = 0;  ///< The same, among those that nothing near them repeats.
  float mean = 0;
  bool contradicts = false;
};

class Comparison {
  using Kind = Element::Kind;

public:
  Comparison(const Alignment& so_far, const Element& old, const Element& now, Lead lead)
      : so_far_(so_far), old_(old), now_(now), in_gap_(lead == Lead::InGap), at_home_(so_far.at_home(old, now)) {}

  [[nodiscard]] float weigh() {
    own_ = likeness(old_, now_);
    // Most pairs in a gap end here.
    const bool known_by_words = !old_.is(Kind::Choice) && !old_.is(Kind::Gather) && !old_.is(Kind::Branch) &&
                                !old_.is(Kind::Block) && !old_.is(Kind::Tunnel);
    if (known_by_words && own_ < unrelated) return 0;
    if (old_.is(Kind::Choice) || old_.is(Kind::Branch)) body_ = compare_bodies(old_, now_);
    before_ = compare_flanks(&Element::before);
    after_ = compare_flanks(&Element::after);
    if (!accepted()) return 0;
    const int links = int{linked(&Element::before)} + int{linked(&Element::after)} + int{linked(&Element::parent)};
    return 1 + 2 * own_ + (old_.words == now_.words ? 0.5F : 0) + 2 * body_.mean + 1.5F * before_.score + after_.score +
           0.3F * static_cast<float>(links) + (old_.logic == now_.logic ? 0.3F : 0);
  }

  [[nodiscard]] bool has_company() const {
    return linked(&Element::parent) || linked(&Element::before) || compare_flanks(&Element::before).settled ||
           compare_flanks(&Element::after).settled;
  }

private:
  [[nodiscard]] bool linked(Direction link) const {
    const Element* counterpart = so_far_.now(so_far_.old_outline.find(old_.*link));
    return counterpart != nullptr && counterpart->id == now_.*link;
  }

  [[nodiscard]] bool is_entered_from_home() const {
    const Element* way_in = so_far_.new_outline.find(so_far_.new_outline[now_.scope].before);
    return way_in != nullptr && so_far_.at_home(old_, *way_in);
  }

  [[nodiscard]] float likeness(const Element& old, const Element& now) const {
    if (old.kind != now.kind) return 0;
    if (old.words == now.words) return 1;
    const Element* target = so_far_.now(so_far_.old_outline.find(old.target));
    // A statement's target is only the function that it calls, which says that much only when it has been renamed.
    const bool same_target = target != nullptr && target->id == now.target;
    if (same_target && (!old.is(Kind::Logic) || target->name != so_far_.old_outline[old.target].name)) return 0.95F;
    // Two names that differ by a letter name two things.
    return old.target != none && old.sketch.words().size() == 1 ? 0 : std::min(old.sketch.likeness(now.sketch), 0.99F);
  }

  /// Whether nothing else has an element's words, as far around as these two could have come from.
  [[nodiscard]] bool is_unique(const Element& old, const Element& now) const {
    const Element::Flag flag = so_far_.at_home(old, now) ? Element::UniqueInScope : Element::UniqueInStory;
    return old.has(flag) && now.has(flag);
  }

  /// As `likeness`, but what is matched already is settled.
  [[nodiscard]] float agreement(const Element& old, const Element& now) const {
    if (const Element* counterpart = so_far_.now(&old)) return counterpart == &now ? 1 : 0;
    return so_far_.was(&now) == nullptr ? likeness(old, now) : 0;
  }

  [[nodiscard]] FlankEvidence compare_flanks(Direction direction) const {
    const Elements olds = flank(so_far_.old_outline, old_, direction);
    const Elements nows = flank(so_far_.new_outline, now_, direction);
    const auto spoken = std::ranges::find_if(olds, [](const Element* one) { return one->has(Element::Spoken); });
    const Element* nearest = olds.empty() ? nullptr : spoken != olds.end() ? *spoken : olds.front();
    FlankEvidence found;
    if (olds.empty() && nows.empty() && (at_home_ || is_entered_from_home()))
      found = {.nearest = true, .intact = true, .score = 0.5F};
    // Lines that are put where there were none replace no question.
    const auto is_new_line = [&](const Element* one) {
      return one->scope == now_.scope && !one->is(Kind::Choice) && so_far_.was(one) == nullptr;
    };
    found.intact = found.nearest |=
        in_gap_ && direction == &Element::before && olds.empty() && std::ranges::all_of(nows, is_new_line);
    float old_nearness = 1;
    // What lies outside a choice or branch lies around all that it holds, so it does not tell twins apart by depth.
    const Element& parent = so_far_.old_outline[old_.parent];
    const bool only_inside = !parent.is(Kind::Scope) && !is_unique(old_, now_) && !linked(&Element::parent);
    for (const Element* old : olds) {
      if (only_inside && !parent.holds(old->id)) break;
      float nearness = old_nearness;
      for (const Element* now : nows) {
        const float like = agreement(*old, *now);
        const bool settled = so_far_.now(old) != nullptr;
        // A scope may have taken in another, so being unique in it proves nothing outside a gap.
        const bool unique =
            in_gap_ ? is_unique(*old, *now) : old->has(Element::UniqueInStory) && now->has(Element::UniqueInStory);
        if (like >= (in_gap_ ? reworded : retouched) && (in_gap_ || settled || unique)) {
          // The end of the story follows all sorts of things.
          const bool telling = !old->is(Kind::Divert) && (settled || unique);
          found.nearest |= old == nearest && !old->is(Kind::Divert);
          found.intact |= old == nearest && (likeness(*old, *now) >= retouched || (settled && old->line_id != 0));
          found.any |= telling;
          found.settled |= settled;
          found.score = std::max(found.score, like * nearness * (telling ? 1 : 0.5F));
        }
        nearness *= 0.7F;
      }
      old_nearness *= 0.6F;
    }
    return found;
  }

  [[nodiscard]] BodyEvidence compare_bodies(const Element& old_head, const Element& new_head) const {
    const Elements olds = body(so_far_.old_outline, old_head, 3);
    Elements nows = body(so_far_.new_outline, new_head, 6);
    const auto speaks = [](const Element* one) { return one->has(Element::Spoken); };
    const bool both_speak = std::ranges::any_of(olds, speaks) && std::ranges::any_of(nows, speaks);
    const bool both_do_something = !olds.empty() && !nows.empty();
    // The body may have been moved to a knot of its own.
    if (const Element* knot = nows.empty() ? nullptr : so_far_.new_outline.find(nows.front()->target);
        knot != nullptr && so_far_.was(knot) == nullptr) {
      for (const Element* moved : body(so_far_.new_outline, *knot, 3)) nows.push_back(moved);
    }
    BodyEvidence found;
    for (const Element* old : olds) {
      const bool ends = old->is(Kind::Divert) && old->target == none;
      float best = 0;
      for (const Element* now : nows) {
        // One sign can turn a piece of logic into its opposite.
        const bool comparable = speaks(old) || old->is(Kind::Block) || old->words == now->words || old->target != none;
        const float like = comparable ? agreement(*old, *now) : 0;
        best = std::max(best, like);
        const bool has_one_id = old->line_id != 0 && old->line_id == now->line_id;
        if (has_one_id || (is_unique(*old, *now) && !ends)) found.distinct = std::max(found.distinct, like);
      }
      found.mean += best / static_cast<float>(olds.size());
      // Many choices end with the same divert, so where there are words those decide.
      if (both_speak ? speaks(old) : !ends || olds.size() == 1) found.best = std::max(found.best, best);
    }
    found.contradicts = both_do_something && std::max(found.best, found.distinct) < unlike;
    return found;
  }

  /// Whether a stock answer in the old list, such as "Yes", does something else in the new one.
  [[nodiscard]] bool has_a_changed_answer(Elements olds, Elements nows) const {
    olds.push_back(&old_);
    nows.push_back(&now_);
    return std::ranges::any_of(olds, [&](const Element* old) {
      const auto twin = std::ranges::find(nows, old->words, &Element::words);
      return old->sketch.weight() < distinctive && twin != nows.end() && so_far_.now(old) == nullptr &&
             compare_bodies(*old, **twin).contradicts;
    });
  }

  [[nodiscard]] bool is_distinctive() const {
    return old_.words == now_.words && is_unique(old_, now_) && old_.sketch.weight() >= distinctive;
  }

  /// Whether no look-alike that the excerpt left out can have a claim. When an edit removes a passage, the one before
  /// it comes to lead to the same statements, so otherwise only what stands right before an element can speak for it.
  [[nodiscard]] bool has_no_rival() const {
    return in_gap_ || (old_.has(Element::UniqueInStory) && now_.has(Element::UniqueInStory) && own_ >= retouched);
  }

  [[nodiscard]] bool accepted() const {
    const bool before = before_.nearest || (has_no_rival() && before_.any) || linked(&Element::before);
    const bool after =
        has_no_rival() && (after_.nearest || after_.any || (linked(&Element::after) && linked(&Element::parent)));
    switch (old_.kind) {
    case Kind::Scope: return false;
    case Kind::Choice: return same_choice();
    case Kind::Gather: return (after_.nearest && after_.score > 0.5F) || (linked(&Element::before) && after);
    case Kind::Branch:
      return linked(&Element::parent) && (body_.best >= reworded || (own_ >= retouched && !body_.contradicts) ||
                                          (old_.logic != 0 && old_.logic == now_.logic));
    case Kind::Block: return (own_ >= reworded && (before || after)) || is_distinctive() || shares_a_branch();
    case Kind::Sequence:
      if (old_.has(Element::InLine) && linked(&Element::parent)) return own_ >= reworded;
      break;
    case Kind::Tunnel:
      if (own_ < reworded) return before_.nearest && after_.nearest && lost_its_target();
      return before || after;
    default: break;
    }
    if (is_distinctive()) return true;
    if (own_ >= retouched) return before || after || (is_unique(old_, now_) && at_home_ && linked(&Element::parent));
    if (!old_.has(Element::Spoken) && in_gap_ && linked(&Element::before) && linked(&Element::after)) return true;
    const bool right_before = before_.nearest || linked(&Element::before);
    const bool right_after = after_.nearest || linked(&Element::after);
    return own_ >= reworded && (in_gap_ ? right_before || right_after : before_.nearest && after_.nearest);
  }

  [[nodiscard]] bool lost_its_target() const {
    const Element* target = so_far_.old_outline.find(old_.target);
    return target != nullptr && so_far_.now(target) == nullptr;
  }

  [[nodiscard]] bool shares_a_branch() const {
    const Element* statement = so_far_.now(so_far_.old_outline.find(old_.id + 2));
    const Element* branch =
        statement != nullptr && old_.end > old_.id + 2 ? so_far_.new_outline.find(statement->parent) : nullptr;
    return branch != nullptr && branch->parent == now_.id;
  }

  /// Whether both follow nothing but `~` lines, which ask no question however they are edited.
  [[nodiscard]] bool follows_only_logic() const {
    const auto only_logic = [](const Elements& before) {
      return std::ranges::all_of(before, [](const Element* one) { return one->is(Kind::Logic); });
    };
    return only_logic(flank(so_far_.old_outline, old_, &Element::before)) &&
           only_logic(flank(so_far_.new_outline, now_, &Element::before));
  }

  [[nodiscard]] bool same_choice() const {
    const Elements old_peers = peers(so_far_.old_outline, old_);
    const Elements new_peers = peers(so_far_.new_outline, now_);
    const bool alone = old_peers.empty() && new_peers.empty();
    if (!before_.intact && old_.sketch.weight() < distinctive && has_a_changed_answer(old_peers, new_peers))
      return false;
    const bool same_body = body_.distinct >= retouched && body_.mean >= 0.6F;
    const bool alike = own_ >= retouched || (own_ >= reworded && body_.best >= retouched) ||
                       (own_ >= 0.7F && body_.distinct >= 0.7F) || same_body;
    // A lone choice that only turns the page may say anything, if it stays in its scope.
    if (!alike) return alone && at_home_ && !body_.contradicts && before_.nearest && before_.any && after_.nearest;

    const bool with_a_peer = std::ranges::any_of(old_peers, [&](const Element* peer) {
      const Element* counterpart = so_far_.now(peer);
      return counterpart != nullptr && are_peers(*counterpart, now_);
    });
    if (before_.nearest || with_a_peer) return true;
    if (own_ < reworded) return has_no_rival() && after_.nearest && after_.any;
    if (body_.distinct >= (in_gap_ ? 0.7F : retouched) && own_ >= retouched) return true;
    if (is_distinctive() && (!body_.contradicts || old_.sketch.weight() >= 2 * distinctive || before_.any)) return true;
    // The question has changed, so the rest must not have.
    if (body_.contradicts || !has_no_rival()) return false;
    if (at_home_ && old_.words == now_.words && is_unique(old_, now_) && follows_only_logic()) return true;
    return (alone || body_.best >= retouched) && ((after_.nearest && after_.any) || (in_gap_ && before_.any));
  }

  const Alignment& so_far_;
  const Element& old_;
  const Element& now_;
  bool in_gap_;
  bool at_home_;
  float own_ = 0;
  BodyEvidence body_;
  FlankEvidence before_;
  FlankEvidence after_;
};

}  // namespace

float weigh(const Alignment& so_far, const Element& old, const Element& now, Lead lead) {
  return old.kind == now.kind ? Comparison(so_far, old, now, lead).weigh() : 0;
}

bool kept_its_company(const Alignment& alignment, const Element& old) {
  return Comparison(alignment, old, *alignment.now(&old), Lead::Elsewhere).has_company();
}

}  // namespace troupe::align
