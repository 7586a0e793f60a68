#include "save/suspended_flow.hpp"

#include <algorithm>
#include <set>
#include <span>

#include <fmt/core.h>

#include "save/format.hpp"
#include "save/guards.hpp"
#include "save/offer.hpp"
#include "save/stacks.hpp"
#include "vm/collections.hpp"

namespace troupe::save {
namespace {

vm::Draft read_draft(const Field& saved) {
  vm::Draft draft;
  draft.text = saved["text"].text();
  draft.tags = read_transcript(saved["tags"]);
  // A flow cannot rest inside a string, so there is the line, and perhaps a tag in it.
  const Field levels = saved["levels"];
  levels.require(levels.size() == 1 || levels.size() == 2, "must have one or two levels");
  std::uint32_t reached = 0;
  levels.each([&](const Field& level) {
    const bool is_tag = !draft.outer.empty();
    vm::Draft::Level& read = draft.outer.emplace_back();
    read.start = level["start"].number(reached, is_tag ? draft.size() : 0);
    reached = read.solid_end = level["solid_end"].number(read.start, draft.size());
    if (const auto newline = level.find("newline")) {
      read.newline = newline->number(reached, draft.size());
      reached = read.newline + 1;
      newline->require(reached <= draft.size() && (is_tag || levels.size() == 2), "cannot be pending there");
    }
    read.glue = static_cast<vm::Draft::Glue>(level["glue"].one_of(glue_names));
    read.is_tag = is_tag;
    read.untidy = true;
    read.tagged = level.flag("tagged");
  });
  draft.level = draft.outer.back();
  draft.outer.pop_back();
  return draft;
}

/// Whether a player would see the same choices.
bool look_alike(std::span<const vm::PendingChoice> one, std::span<const vm::PendingChoice> other) {
  return std::ranges::equal(one, other, [](const vm::PendingChoice& left, const vm::PendingChoice& right) {
    return left.site == right.site && left.shown() == right.shown() &&
           vm::trimmed(left.text.text()) == vm::trimmed(right.text.text());
  });
}

class PlaceReader {
public:
  PlaceReader(Translator& translator, const Field& suspended, vm::FlowState& flow, FlowReport& report,
              const std::function<vm::Rehearsal&()>& rehearsal)
      : translator_(translator),
        identities_(translator.stage.identities),
        program_(translator.program),
        suspended_(suspended),
        flow_(flow),
        report_(report),
        rehearsal_(rehearsal),
        stacks_(translator, suspended, report, rehearsal) {}

  PlaceFindings read() {
    if (const auto reason = suspended_.find("unresumable")) throw Lost{std::string(reason->text())};
    const Status status = flow_.status;
    const auto position = suspended_.find("position");
    const Field choices = suspended_["choices"];
    const bool fits = position ? status == Status::Ready || status == Status::Waiting || status == Status::Sleeping
                               : choices.size() > 0 && status != Status::Waiting && status < Status::Ended;
    suspended_.require(fits, "does not fit the flow's status");
    if (position) read_position(*position);

    const bool edited = translator_.places.edited() || suspended_.flag("edited");
    std::optional<Lost> lost;
    std::vector<SavedChoiceNow> found;
    flow_.choices.reserve(choices.size());
    choices.each([&](const Field& saved) {
      try {
        SavedChoiceNow choice = read_choice(saved);
        if (edited) found.push_back(choice);
        flow_.choices.push_back(std::move(choice.choice));
      } catch (Lost& cause) {
        if (!lost) lost = std::move(cause);
        note_dropped(saved["text"].text(), !saved.flag("withdrawn"));
      }
    });
    if (!position && flow_.choices.empty()) throw lost.value_or(Lost{});
    // A save of ink's has no outline, and shows that the story was edited only by the text of its choices.
    if (suspended_.flag("edited") && !found.empty()) stacks_.note_approximate(found.front().match.mark);
    if (edited) gather(std::move(found), !position);
    if (!position) settle_status(edited, lost);
    flow_.may_expire = !position && flow_.status != Status::Ready &&
                       std::ranges::count(flow_.choices, program_.expiry_site, &vm::PendingChoice::site) > 0;
    flow_.guards = read_guards(translator_, suspended_, flow_.choices, rehearsal_);
    return std::move(stacks_.findings);
  }

private:
  void note_dropped(std::string_view text, bool shown) {
    if (!shown || vm::trimmed(text).empty()) return;
    report_.dropped_choices.emplace_back(vm::trimmed(text));
    stacks_.findings.new_offer = true;
  }

  SavedChoiceNow read_choice(const Field& saved) {
    if (const auto reason = saved.find("gone")) throw Lost{std::string(reason->text())};
    SavedChoiceNow found{.match = stacks_.place(saved["at"], {MarkKind::Whole, MarkKind::Inner})};
    vm::PendingChoice& choice = found.choice;
    choice.site = identities_.marks.site_of(found.match.mark);
    if (choice.site == none) throw Lost{fmt::format("no choice leads to {}", translator_.places.describe(saved["at"]))};
    if (found.match.old != nullptr) follow_question(found.match, saved["at"]);
    const story::ChoiceSite& site = program_.choices[choice.site];
    choice.text = vm::Value::string(saved["text"].text());
    choice.fallback = (site.flags & story::ChoicePoint::Fallback) != 0;
    choice.withdrawn = saved.flag("withdrawn") && (site.condition != none || suspended_.find("guards"));
    choice.added = saved.flag("added");
    choice.unchecked = saved.flag("unchecked");
    if (const auto visits = saved.find("visits"))
      choice.detour = detour_to(choice.site, visits->number<std::uint32_t>());
    std::vector<vm::Entries::Entry> tags;
    saved.each_in("tags", [&](const Field& tag) { tags.push_back({{}, vm::Value::string(tag.text())}); });
    if (!tags.empty()) choice.tags = vm::make_collection(vm::Type::Array, vm::Entries(tags));
    choice.stack = stacks_.stack_of(saved, found.match);
    if (const auto fork = saved.find("fork")) read_fork(saved, *fork, found);
    return found;
  }

  void read_fork(const Field& saved, const Field& id, SavedChoiceNow& found) {
    found.in_thread = true;
    if (translator_.places.find(id).mark == none) return;
    found.fork = stacks_.place(id, {MarkKind::Thread});
    found.choice.fork = identities_.marks.continuation(found.fork.mark);
    const auto depth = saved.find("fork_depth");
    found.choice.fork_depth = depth ? depth->number<std::uint8_t>(1) : 1;
  }

  /// The flow is approximate if the line before its choice was edited. A choice that was moved to another scene does
  /// not take the flow there, while its question stays behind.
  void follow_question(const Places::Match& choice, const Field& id) {
    const align::Alignment& alignment = translator_.places.alignment();
    const Element& now = identities_.element(choice.mark);
    const align::Elements lead = align::flank(alignment.old_outline, *choice.old, &Element::before);
    const Element* question = lead.empty() ? nullptr : alignment.now(lead.front());
    if (!lead.empty() && lead.front()->has(Element::Spoken) &&
        (question == nullptr || question->words != lead.front()->words))
      stacks_.note_approximate(choice.mark);
    if (question == nullptr || alignment.at_home(*choice.old, now)) return;
    constexpr std::size_t most_scopes = 16;
    std::vector<ElementId> scopes{now.scope};
    for (std::size_t next = 0; next < scopes.size() && next < most_scopes; ++next) {
      if (scopes[next] == question->scope) return;
      const auto ways_in = identities_.map.entrances.find(scopes[next]);
      if (ways_in == identities_.map.entrances.end()) continue;
      for (const ElementId way : ways_in->second) {
        // Nothing that the player has yet to pick may stand between.
        const Element& divert = alignment.new_outline[way];
        const Element& holder = alignment.new_outline[divert.parent];
        if (!holder.is(Element::Kind::Choice) || holder.holds(question->id)) scopes.push_back(divert.scope);
      }
    }
    throw Lost{
        fmt::format("it needs {}, which was moved away from the line before it", translator_.places.describe(id)),
        alignment.old_outline[choice.old->scope].name};
  }

  void gather(std::vector<SavedChoiceNow> saved, bool complete) {
    if (saved.empty()) return;
    const auto stack_at_fork = [&](const SavedChoiceNow& one) {
      return stacks_.cut(one.choice.stack, one.choice.fork_depth, one.fork.mark);
    };
    const Regathering how{identities_, translator_.places.alignment(), rehearsal_(), stack_at_fork, complete};
    const std::vector<vm::PendingChoice> before = std::exchange(flow_.choices, gather_again(how, std::move(saved)));
    if (look_alike(before, flow_.choices)) return;
    stacks_.findings.new_offer = true;
    std::multiset<std::uint32_t> sites;
    for (const vm::PendingChoice& choice : flow_.choices) sites.insert(choice.site);
    for (const vm::PendingChoice& choice : before) {
      if (!sites.extract(choice.site)) note_dropped(choice.text.text(), choice.shown());
    }
    for (const vm::PendingChoice& choice : flow_.choices) {
      if (!sites.extract(choice.site) || !choice.shown()) continue;
      // To the player, a choice that went and one with the same words that came are one that was edited.
      const auto gone = std::ranges::find(report_.dropped_choices, vm::trimmed(choice.text.text()));
      if (gone == report_.dropped_choices.end()) {
        report_.added_choices.emplace_back(vm::trimmed(choice.text.text()));
      } else {
        report_.dropped_choices.erase(gone);
        stacks_.note_approximate(program_.choices[choice.site].body);
      }
    }
    if (flow_.choices.empty() && complete) {
      const Element& choice = identities_.element(program_.choices[before.front().site].body);
      throw Lost{fmt::format("none of its choices can be offered any more; the first was {}",
                             identities_.map.describe(choice.id)),
                 identities_.map.outline[choice.scope].name};
    }
  }

  /// An edit may leave only a fallback to take, or give a flow that had no choice one.
  void settle_status(bool edited, const std::optional<Lost>& lost) {
    const bool any_shown = std::ranges::any_of(flow_.choices, &vm::PendingChoice::shown);
    const bool all_withdrawn = std::ranges::all_of(flow_.choices, &vm::PendingChoice::withdrawn);
    if (flow_.status == Status::Sleeping) return;  // It checks them again as it wakes.
    if (flow_.status == Status::Choosing && !any_shown && (!edited || all_withdrawn))
      throw lost.value_or(Lost{"none of its choices can be offered any more"});
    flow_.status = any_shown ? Status::Choosing : Status::Ready;
  }

  [[nodiscard]] Address detour_to(std::uint32_t site, std::uint32_t visits) const {
    const auto fits = [&](const story::Detour& detour) { return detour.site == site && detour.visits == visits; };
    const auto found = std::ranges::find_if(program_.detours, fits);
    return found == program_.detours.end() ? none : found->target;
  }

  void read_position(const Field& saved) {
    flow_.position = std::make_unique<vm::Position>();
    vm::Position& position = *flow_.position;
    saved.each_in("operands", [&](const Field& operand) { position.operands.push_back(stacks_.value(operand)); });
    if (const auto knot = saved.find("entering")) {
      knot->require(flow_.status == Status::Ready, "does not fit the flow's status");
      position.entering = translator_.container(*knot);
      if (position.operands.size() == program_.parameter_count(position.entering)) return;
      throw Lost{fmt::format("it starts at {}, whose parameters changed", translator_.places.describe(*knot))};
    }

    const Field id = saved["at"];
    const bool ready = flow_.status == Status::Ready;
    const Places::Match at = ready ? stacks_.place(id, {}) : stacks_.place(id, {MarkKind::External});
    const Marks& marks = identities_.marks;
    id.require(marks[at.mark].part.kind != MarkKind::SharedText, "names the wrong kind of place");
    position.next = ready ? marks.continuation(at.mark) : marks[at.mark].address;
    if (!ready) check_call(position);
    position.stack = stacks_.stack_of(saved, at);
    saved.each_in("threads", [&](const Field& thread) {
      const Places::Match fork = stacks_.place(thread["at"], {MarkKind::Thread});
      position.threads.push_back({marks.continuation(fork.mark), stacks_.stack_of(thread, fork)});
    });
    if (const auto draft = saved.find("draft")) position.draft = read_draft(*draft);
  }

  void check_call(const vm::Position& position) const {
    const std::uint32_t called = program_.code[position.next].a;
    const story::External& external = program_.externals[called];
    const vm::Link wanted = flow_.status == Status::Waiting ? vm::Link::Async : vm::Link::Sleep;
    if (translator_.stage.rules.links[called] != wanted)
      throw Lost{fmt::format("it waits on '{}', which is not bound as an async call here", external.name)};
    if (position.operands.size() < external.arguments)
      throw Lost{fmt::format("it waits on '{}', and lacks some of the call's arguments", external.name)};
  }

  Translator& translator_;
  const Identities& identities_;
  const story::Program& program_;
  const Field& suspended_;
  vm::FlowState& flow_;
  FlowReport& report_;
  const std::function<vm::Rehearsal&()>& rehearsal_;
  StackReader stacks_;
};

}  // namespace

PlaceFindings read_suspended_flow(Translator& translator, const Field& suspended, vm::FlowState& flow,
                                  FlowReport& report, const std::function<vm::Rehearsal&()>& rehearsal) {
  return PlaceReader(translator, suspended, flow, report, rehearsal).read();
}

Status read_status(const Field& saved) {
  for (auto status = Status::Ready; status <= Status::Faulted; status = Status(static_cast<int>(status) + 1)) {
    if (to_string(status) == saved.text()) return status;
  }
  saved.fail("is no status of a flow");
}

vm::Transcript read_transcript(const Field& said) {
  vm::Transcript transcript;
  said.each([&](const Field& entry) {
    entry.each_member([&](std::string_view kind, const Field& text) {
      transcript.add(static_cast<vm::Transcript::Kind>(text.word_among(kind, said_names)), text.text());
    });
  });
  return transcript;
}

}  // namespace troupe::save
