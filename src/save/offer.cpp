#include "save/offer.hpp"

#include <algorithm>
#include <set>
#include <span>

#include "story/hash.hpp"

namespace troupe::save {
namespace {

using vm::Doubt;

/// A hash of the conditions of the branches that an element stands directly inside.
std::uint64_t outer_guards(const story::Outline& outline, const Element& element) {
  std::uint64_t hash = 0;
  for (const Element* at = &outline[element.parent];
       at->is(Element::Kind::Branch) && outline[at->parent].parent != none; at = &outline[outline[at->parent].parent]) {
    hash = story::mix(hash, at->logic);
  }
  return hash;
}

class OfferGatherer {
  using Kind = Element::Kind;

public:
  OfferGatherer(const Regathering& how, std::vector<SavedChoiceNow> saved)
      : how_(how),
        identities_(how.identities),
        olds_(how.alignment.old_outline),
        nows_(how.alignment.new_outline),
        saved_(std::move(saved)) {}

  std::vector<vm::PendingChoice> run() {
    form_groups();
    std::optional<Retracing> best;
    for (const Group& anchor : groups_) {
      constexpr std::ptrdiff_t most_anchors = 6;
      if (!how_.complete || (&anchor - groups_.data() >= most_anchors && &anchor != &groups_.back())) continue;
      for (const bool outermost : {true, false}) {
        std::optional<Retracing> tried = best && best->missed == 0 ? std::nullopt : retrace(anchor, outermost);
        if (tried && (!best || tried->missed < best->missed)) best = std::move(tried);
      }
    }
    if (best) add_visits(*best);
    for (const Group& group : groups_) {
      if (!best && !group.strayed) add_group(group);
    }
    return std::move(offer_);
  }

private:
  /// Saved choices that stand together, and were gathered together.
  struct Group {
    std::vector<const SavedChoiceNow*> members;
    const Element* first;  // In the new story.
    bool same_way = true;  // The edit changed nothing that decides whether the flow comes by.
    bool strayed = false;  // The edit moved it away from the rest of its old group.
  };

  /// One pass through one list of choices, and the saved group that it was, if any.
  struct Visit {
    std::vector<vm::PassedChoice> choices;
    const Group* group;
  };

  /// A rehearsal of the whole offer.
  struct Retracing {
    std::vector<Visit> visits;
    std::size_t missed;  // Saved groups that it did not come by.
  };

  [[nodiscard]] const Element& element_of(const vm::PendingChoice& choice) const {
    return identities_.element(identities_.program.choices[choice.site].body);
  }

  [[nodiscard]] bool has_same_guards(const Element* old, const Element& now) const {
    return old != nullptr && old->logic == now.logic && outer_guards(olds_, *old) == outer_guards(nows_, now);
  }

  [[nodiscard]] bool has_same_code(const Element& now) const {
    const Element* scope = how_.alignment.was(&nows_[now.scope]);
    return scope != nullptr && scope->is(Kind::Scope) && scope->logic == nows_[now.scope].logic;
  }

  void form_groups() {
    for (const SavedChoiceNow& one : saved_) {
      const Element& now = element_of(one.choice);
      const auto takes_it = [&](const Group& group) {
        const SavedChoiceNow& other = *group.members.front();
        return are_peers(*group.first, now) && other.choice.stack == one.choice.stack &&
               other.choice.fork == one.choice.fork && std::ranges::none_of(group.members, [&](auto* member) {
                 return member->choice.site == one.choice.site;
               });
      };
      // An edit that moves a choice out of its list leaves the others on both sides of it.
      const std::span recent = std::span(groups_).last(std::min<std::size_t>(groups_.size(), 4));
      const auto found = std::ranges::find_if(recent, takes_it);
      Group& group = found != recent.end() ? *found : groups_.emplace_back(Group{{}, &now});
      group.members.push_back(&one);
      if (one.match.old == nullptr) continue;
      group.same_way &= outer_guards(olds_, *one.match.old) == outer_guards(nows_, now) &&
                        (!one.in_thread ||
                         (one.fork.mark != none && has_same_guards(one.fork.old, identities_.element(one.fork.mark))));
    }
    for (std::size_t first = 0, end = 0; first < groups_.size(); first = end) {
      for (end = first + 1; end < groups_.size() && were_together(groups_[first], groups_[end]);) ++end;
      const std::span parts = std::span(groups_).subspan(first, end - first);
      const auto heir = std::ranges::max_element(parts, {}, [&](const Group& part) { return claim_of(part); });
      for (Group& part : parts) part.same_way &= !(part.strayed = &part != &*heir);
    }
  }

  [[nodiscard]] static bool were_together(const Group& one, const Group& other) {
    const SavedChoiceNow& left = *one.members.front();
    const SavedChoiceNow& right = *other.members.front();
    return left.match.old != nullptr && right.match.old != nullptr && are_peers(*left.match.old, *right.match.old) &&
           !are_peers(*one.first, *other.first);
  }

  /// Of the parts of a list that was split, the flow stays with the one that kept the question, or else the largest.
  [[nodiscard]] std::pair<bool, std::size_t> claim_of(const Group& part) const {
    const Element* old = part.members.front()->match.old;
    const Element* lead = old != nullptr ? how_.alignment.now(olds_.find(old->before)) : nullptr;
    const align::Elements leads = align::flank(nows_, *part.first, &Element::before);
    const bool kept = lead != nullptr && (lead->id == part.first->before || std::ranges::count(leads, lead) > 0);
    return {kept, part.members.size()};
  }

  /// The first statement that offers anything, among those that run on to an element with no stop between.
  [[nodiscard]] const Element& start_of_offer(const Element& anchor, bool outermost) const {
    const Element* start = &anchor;
    while (outermost && nows_[start->parent].is(Kind::Branch)) start = &nows_[nows_[start->parent].parent];
    const auto offers = [](const Element& one) { return one.is(Kind::Choice) || one.is(Kind::Thread); };
    for (const Element* at = nows_.find(start->previous); at != nullptr; at = nows_.find(at->previous)) {
      if (at->is(Kind::Gather) || at->is(Kind::Tunnel) || at->is(Kind::Divert)) break;
      if (at->is(Kind::Choice) && !are_peers(*at, *start)) break;
      if (std::ranges::any_of(nows_.elements().subspan(at->id, at->end - at->id), offers)) start = at;
    }
    return *start;
  }

  /// Whether a rehearsal passed a group's list for the same reason as the flow did: a thread can run many times.
  [[nodiscard]] bool is_visit_of(const Group& group, const vm::PendingChoice& passed) const {
    if (!are_peers(*group.first, element_of(passed))) return false;
    const vm::SharedStack& saved = group.members.front()->choice.stack;
    for (const std::uint32_t name : identities_.marks.parameters_around(group.first->id)) {
      const vm::Value* was = saved ? saved->find(name) : nullptr;
      const vm::Value* now = passed.stack ? passed.stack->find(name) : nullptr;
      if (was != nullptr && now != nullptr && !same(*was, *now)) return false;
    }
    return true;
  }

  /// Runs the whole offer again, for the lists that have come or gone and for their order. Nothing if that does not
  /// come by where the flow did, and the edit does not explain why.
  std::optional<Retracing> retrace(const Group& anchor, bool outermost) {
    const SavedChoiceNow& first = *anchor.members.front();
    if (first.in_thread && first.fork.mark == none) return std::nullopt;
    const Element& start =
        start_of_offer(first.in_thread ? identities_.element(first.fork.mark) : *anchor.first, outermost);
    std::optional<vm::RehearsalNotes> notes =
        how_.rehearsal.offer(identities_.marks.continuation(identities_.marks.start_of(start.id)),
                             first.in_thread ? how_.stack_at_fork(first) : first.choice.stack);
    if (!notes) return std::nullopt;

    std::vector<Visit> visits;
    std::vector<const Group*> missed;
    missed.reserve(groups_.size());
    for (const Group& group : groups_) missed.push_back(&group);
    std::set<Address> forks;
    for (const vm::PassedChoice& passed : notes->passed) forks.insert(passed.choice.fork);
    for (vm::PassedChoice& passed : notes->passed) {
      if (visits.empty() ||
          nows_.next_sibling(element_of(visits.back().choices.back().choice)) != &element_of(passed.choice)) {
        const auto group = std::ranges::find_if(missed, [&](const Group* one) {
          const Address fork = one->members.front()->choice.fork;
          const bool comes_by_another = fork != none && fork != passed.choice.fork && forks.contains(fork);
          return !comes_by_another && is_visit_of(*one, passed.choice);
        });
        visits.push_back({{}, group != missed.end() ? *group : nullptr});
        if (group != missed.end()) missed.erase(group);
      }
      visits.back().choices.push_back(std::move(passed));
    }
    const bool sure = notes->way < Doubt::Skipped && !anchor.strayed;
    const bool explained =
        std::ranges::none_of(missed, [&](const Group* one) { return one->same_way || (!sure && !one->strayed); });
    return explained ? std::optional(Retracing{std::move(visits), missed.size()}) : std::nullopt;
  }

  void add_visits(const Retracing& retracing) {
    for (const Visit& visit : retracing.visits) {
      if (visit.group != nullptr) add_group(*visit.group, &visit.choices.front().choice);
      for (const vm::PassedChoice& one : visit.choices) {
        if (visit.group == nullptr && is_news(one)) add_if_it_stands(one);
      }
    }
  }

  /// Whether the edit could be why a choice, in a list that offered nothing before, stands now.
  [[nodiscard]] bool is_news(const vm::PassedChoice& passed) const {
    const auto was_edited = [&](const Element& now) {
      return !has_same_code(now) && !has_same_guards(how_.alignment.was(&now), now);
    };
    const Element& choice = element_of(passed.choice);
    const MarkId fork = identities_.marks.continuing_at(passed.choice.fork, MarkKind::Thread);
    if (fork == none) return was_edited(choice);
    // A save knows only the scopes near its place, and that another is unknown is no sign of an edit.
    const auto is_known = [&](const Element& now) { return how_.alignment.was(&nows_[now.scope]) != nullptr; };
    const Element& thread = identities_.element(fork);
    const Element* target = nows_.find(thread.target);
    const bool may_be_new = is_known(choice) || (target != nullptr && is_known(*target) && !has_same_code(*target));
    return was_edited(thread) || (may_be_new && was_edited(choice));
  }

  void add_if_it_stands(const vm::PassedChoice& passed) {
    if (passed.stands && std::max(passed.way, passed.condition) < Doubt::Skipped && passed.text < Doubt::Unknown)
      offer_.push_back(passed.choice);
  }

  /// Works out each choice of a group's list with the temporaries that the flow had there. `visit` is from the
  /// rehearsal of the whole offer, which knows what thread leads there now.
  void add_group(const Group& group, const vm::PendingChoice* visit = nullptr) {
    const SavedChoiceNow& model = *group.members.front();
    const std::size_t before = offer_.size();
    for (const Element* now = &start_of_list(*group.first); now != nullptr && are_peers(*now, *group.first);
         now = nows_.next_sibling(*now)) {
      const std::uint32_t site = identities_.marks.site_of(identities_.map.origins[now->id].container);
      const auto member = std::ranges::find(group.members, site, [](const auto* one) { return one->choice.site; });
      if (member != group.members.end()) {
        add_saved(**member, *now);
        continue;
      }
      const Element* old = how_.alignment.was(now);
      const bool was_hidden = has_same_code(*now) || (old != nullptr && model.match.old != nullptr &&
                                                      are_peers(*old, *model.match.old) && old->logic == now->logic);
      const auto passed =
          site == none || was_hidden ? std::nullopt : how_.rehearsal.choice(site, model.choice.stack, offer_.size());
      if (passed) add_if_it_stands(*passed);
    }
    const vm::PendingChoice& source =
        visit != nullptr && (visit->fork != none || !model.in_thread) ? *visit : model.choice;
    for (vm::PendingChoice& added : std::span(offer_).subspan(before)) {
      added.stack = model.choice.stack;
      added.fork = source.fork;
      added.fork_depth = source.fork_depth;
    }
  }

  [[nodiscard]] const Element& start_of_list(const Element& choice) const {
    const Element* first = &choice;
    while (first->previous != none && are_peers(choice, nows_[first->previous])) first = &nows_[first->previous];
    return *first;
  }

  void add_saved(const SavedChoiceNow& saved, const Element& now) {
    vm::PendingChoice choice = saved.choice;
    if (has_same_code(now)) return offer_.push_back(std::move(choice));
    const std::optional<vm::PassedChoice> passed = how_.rehearsal.choice(choice.site, choice.stack, offer_.size());
    const bool same_words = saved.match.old != nullptr ? saved.match.old->words == now.words : !saved.match.approximate;
    // Old words must never stand for a new choice.
    if (!passed && !same_words) return;
    if (passed && (passed->text == Doubt::None || !same_words)) choice.text = passed->choice.text;
    if (passed && (passed->text < Doubt::Unknown || !same_words)) choice.tags = passed->choice.tags;
    if (!saved.match.same_condition) {
      const bool known = passed && passed->condition < Doubt::Skipped;
      if (known && !passed->stands && !choice.withdrawn) return;
      choice.unchecked = !passed || passed->condition == Doubt::Unknown;
      choice.withdrawn &= !(known && passed->stands);
    }
    offer_.push_back(std::move(choice));
  }

  const Regathering& how_;
  const Identities& identities_;
  const story::Outline& olds_;
  const story::Outline& nows_;
  std::vector<SavedChoiceNow> saved_;
  std::vector<Group> groups_;
  std::vector<vm::PendingChoice> offer_;
};

}  // namespace

std::vector<vm::PendingChoice> gather_again(const Regathering& how, std::vector<SavedChoiceNow> saved) {
  return saved.empty() ? std::vector<vm::PendingChoice>() : OfferGatherer(how, std::move(saved)).run();
}

}  // namespace troupe::save
