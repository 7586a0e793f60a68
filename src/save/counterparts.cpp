#include "save/counterparts.hpp"

#include <algorithm>

#include "align/evidence.hpp"

namespace troupe::save {
namespace {

class MarkFinder {
  using Kind = Element::Kind;

public:
  MarkFinder(const Identities& identities, const align::Alignment& alignment, const Element& old,
             const Mark::Part& part)
      : identities_(identities), alignment_(alignment), old_(old), now_(alignment.now(&old)), part_(part) {}

  [[nodiscard]] Places::Match find() const {
    const bool between_lines = part_.kind == MarkKind::Line || part_.kind == MarkKind::Print;
    // A line that went off by itself does not take the flow along.
    const bool is_there = now_ != nullptr && (part_.kind == MarkKind::Whole || now_->line_id != 0 ||
                                              old_.is(Kind::Scope) || align::kept_its_company(alignment_, old_));
    if (between_lines && was_lifted_out()) return {start_of_next(), true, &old_};
    if (const MarkId mark = is_there ? same_part() : none; mark != none)
      return {mark, was_edited(), &old_, now_->logic == old_.logic};
    if (!between_lines) return {};
    const bool ends_there = is_there && !now_->is(Kind::Choice) && !now_->is(Kind::Branch) && !now_->is(Kind::Scope);
    return {ends_there ? identities_.marks.start_of(now_->after) : start_of_next(), true, &old_};
  }

private:
  [[nodiscard]] MarkId same_part() const {
    if (part_.kind == MarkKind::Whole) return identities_.map.origins[now_->id].container;
    MarkId last = none;
    std::size_t count = 0;
    for (const MarkId id : identities_.marks.of(now_->id)) {
      const Mark::Part& other = identities_.marks[id].part;
      if (other.kind != part_.kind || other.operands != part_.operands) continue;
      if (other.callee == part_.callee && other.nth == part_.nth)
        return part_.kind != MarkKind::Inner || has_same_code() ? id : none;
      last = id;
      ++count;
    }
    // The only call of a statement that is still there has merely been renamed.
    return part_.kind == MarkKind::Call && part_.nth == 0 && count == 1 ? last : none;
  }

  /// Whether a line was moved away, and the statements on each side of it have closed up. A swap with one of those
  /// could as well be that one's move.
  [[nodiscard]] bool was_lifted_out() const {
    const Element* before = alignment_.now(alignment_.old_outline.find(old_.before));
    const Element* after = alignment_.now(alignment_.old_outline.find(old_.after));
    return now_ != nullptr && now_->line_id == 0 && old_.is(Kind::Line) && before != nullptr && after != nullptr &&
           after->before == before->id && now_->before != before->id && now_->after != before->id &&
           now_->before != after->id;
  }

  [[nodiscard]] bool has_same_code() const {
    return alignment_.old_outline[old_.scope].logic == alignment_.new_outline[now_->scope].logic;
  }

  /// A flow whose line is gone stands before the statement that was to come next.
  [[nodiscard]] MarkId start_of_next() const {
    const story::Outline& olds = alignment_.old_outline;
    const bool heads_children = old_.is(Kind::Choice) || old_.is(Kind::Branch) || old_.is(Kind::Scope);
    const Element* next = heads_children && old_.end > old_.id + 1 ? olds.first_child(old_) : olds.find(old_.after);
    if (next != nullptr && next->is(Kind::Gather) && alignment_.now(next) == nullptr) next = olds.find(next->after);
    const Element* now = alignment_.now(next);
    if (now == nullptr || !align::kept_its_company(alignment_, *next)) return none;
    while (now->is(Kind::Choice) && now->previous != none && are_peers(*now, alignment_.new_outline[now->previous]))
      now = &alignment_.new_outline[now->previous];
    return identities_.marks.start_of(now->id);
  }

  [[nodiscard]] bool was_edited() const {
    if (!alignment_.at_home(old_, *now_)) return true;
    if (old_.has(Element::Spoken) && old_.words != now_->words) return true;
    if (!old_.is(Kind::Choice)) return false;
    const align::Elements was = align::body(alignment_.old_outline, old_, 3);
    const align::Elements now = align::body(alignment_.new_outline, *now_, was.size());
    return !std::ranges::equal(was, now, [](const Element* left, const Element* right) {
      return left->kind == right->kind && (!left->has(Element::Spoken) || left->words == right->words);
    });
  }

  const Identities& identities_;
  const align::Alignment& alignment_;
  const Element& old_;
  const Element* now_;
  const Mark::Part& part_;
};

}  // namespace

Places::Match counterpart_of(const Identities& identities, const align::Alignment& alignment, const Element& old,
                             const Mark::Part& part) {
  return MarkFinder(identities, alignment, old, part).find();
}

}  // namespace troupe::save
