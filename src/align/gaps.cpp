#include "align/gaps.hpp"

#include <algorithm>
#include <span>

#include "align/evidence.hpp"

namespace troupe::align {
namespace {

using Run = std::span<const Element>;

/// The best pairing of two short runs that keeps their order.
class OrderedPairing {
public:
  OrderedPairing(const Alignment& so_far, Run olds, Run nows)
      : olds_(olds), nows_(nows), weights_(cells()), up_to_(cells()), from_(cells()) {
    for (std::size_t i = 0; i < olds.size(); ++i) {
      for (std::size_t j = 0; j < nows.size(); ++j) {
        weights_[at(i, j)] = weigh(so_far, olds[i], nows[j], Lead::InGap);
        up_to_[at(i + 1, j + 1)] =
            std::max({up_to_[at(i, j + 1)], up_to_[at(i + 1, j)], up_to_[at(i, j)] + weights_[at(i, j)]});
      }
    }
    for (std::size_t i = olds.size(); i-- > 0;) {
      for (std::size_t j = nows.size(); j-- > 0;) {
        from_[at(i, j)] =
            std::max({from_[at(i + 1, j)], from_[at(i, j + 1)], from_[at(i + 1, j + 1)] + weights_[at(i, j)]});
      }
    }
  }

  /// Pairs the first `count` old elements. Of equal pairings it takes the earliest, as if the writer had added or
  /// removed the last of some twins. Returns how many new elements that passed.
  std::size_t apply(Alignment& alignment, std::size_t count) const {
    std::size_t passed = 0;
    for (std::size_t i = 0, j = 0; i < count && j < nows_.size();) {
      if (weights_[at(i, j)] > 0 && weights_[at(i, j)] + from_[at(i + 1, j + 1)] >= from_[at(i, j)] - tie) {
        // What a twin holds follows the twin, and must not settle a dispute over it.
        const Element& parent = alignment.old_outline[olds_[i].parent];
        const bool waits = !olds_[i].has(Element::UniqueInScope) && parent.is(Element::Kind::Choice) &&
                           alignment.now(&parent) == nullptr;
        if (!waits && !is_disputed(i, j)) alignment.pair(olds_[i], nows_[j]);
        ++i;
        passed = ++j;
      } else {
        ++(from_[at(i, j + 1)] > from_[at(i + 1, j)] ? j : i);
      }
    }
    return passed;
  }

private:
  static constexpr float tie = 0.01F;

  [[nodiscard]] std::size_t cells() const { return (olds_.size() + 1) * (nows_.size() + 1); }
  [[nodiscard]] std::size_t at(std::size_t i, std::size_t j) const { return i * (nows_.size() + 1) + j; }

  /// One of the two fits another far better, out of order; or a choice has a twin with as good a claim, so that
  /// passing on its count might hide the wrong one.
  [[nodiscard]] bool is_disputed(std::size_t i, std::size_t j) const {
    const float far_better = weights_[at(i, j)] + 1;
    for (std::size_t other = 0; other < nows_.size(); ++other) {
      if (weights_[at(i, other)] > far_better) return true;
    }
    for (std::size_t other = 0; other < olds_.size(); ++other) {
      const float weight = weights_[at(other, j)];
      if (weight > far_better) return true;
      const bool as_good = weight > 0 && up_to_[at(other, j)] + weight + from_[at(other + 1, j + 1)] >= from_[0] - tie;
      if (other != i && as_good && olds_[i].is(Element::Kind::Choice)) return true;
    }
    return false;
  }

  Run olds_;
  Run nows_;
  std::vector<float> weights_;
  std::vector<float> up_to_;  // The best total for the elements before each two,
  std::vector<float> from_;   // and for them and those after.
};

/// A long gap is paired a window at a time, so that the work stays in proportion to it.
void fill_gap(Alignment& alignment, Run olds, Run nows) {
  constexpr std::size_t window = 48;
  while (!olds.empty() && !nows.empty()) {
    const Run some = olds.first(std::min(olds.size(), window));
    // The end of a window may be paired with what belongs to the next, so it is paired again there.
    const std::size_t count = some.size() == olds.size() ? some.size() : window * 3 / 4;
    const std::size_t reach = some.size() == olds.size() ? window * window * 2 / some.size() : window * 2;
    const std::size_t passed =
        OrderedPairing(alignment, some, nows.first(std::min(nows.size(), reach))).apply(alignment, count);
    olds = olds.subspan(count);
    nows = nows.subspan(passed > 0 ? passed : std::min(count, nows.size()));
  }
}

}  // namespace

void fill_gaps(Alignment& alignment) {
  const Run olds = alignment.old_outline.elements();
  const Run nows = alignment.new_outline.elements();
  for (std::size_t start = 0; start < olds.size(); ++start) {
    const Element* opening = alignment.now(&olds[start]);
    if (opening == nullptr) continue;
    const auto follows = [&](std::size_t at) {
      return at < olds.size() && olds[at].id == olds[at - 1].id + 1 && olds[at].scope == olds[start].scope;
    };
    std::size_t end = start + 1;
    while (follows(end) && alignment.now(&olds[end]) == nullptr) ++end;
    const bool ends_scope = olds[end - 1].id + 1 == alignment.old_outline[olds[start].scope].end;
    if (end == start + 1 || (!follows(end) && !ends_scope)) continue;

    const ElementId scope_end = nows[opening->scope].end;
    ElementId new_end = opening->id + 1;
    while (new_end < scope_end && alignment.was(&nows[new_end]) == nullptr) ++new_end;
    // Where a knot was split or merged, the gap runs to the end of one of its parts.
    const Element* closing = ends_scope ? nullptr : alignment.now(&olds[end]);
    const bool closed = new_end == scope_end ? alignment.at_home(olds[start], *opening) &&
                                                   (closing == nullptr || closing->scope != opening->scope)
                                             : ends_scope || closing == &nows[new_end];
    if (closed)
      fill_gap(alignment, olds.subspan(start + 1, end - start - 1),
               nows.subspan(opening->id + 1, new_end - opening->id - 1));
  }
}

}  // namespace troupe::align
