#include "save/stacks.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "save/frames.hpp"

namespace troupe::save {

Places::Match StackReader::place(const Field& id, std::initializer_list<MarkKind> kinds) {
  const Places::Match found = translator_.places.require(id);
  id.require(kinds.size() == 0 || std::ranges::count(kinds, identities_.marks[found.mark].part.kind) > 0,
             "names the wrong kind of place");
  if (!translator_.places.edited()) return found;
  if (found.approximate) note_approximate(found.mark);
  for (std::string& sentence : translator_.places.moved_effects(id, found.mark)) {
    if (std::ranges::count(report_.moved_effects, sentence) == 0) report_.moved_effects.push_back(std::move(sentence));
  }
  return found;
}

vm::Value StackReader::value(const Field& saved) {
  vm::Value read = translator_.value(saved);
  const std::vector<std::string>& missing = translator_.missing_items;
  findings.missing_items.insert(findings.missing_items.end(), missing.begin(), missing.end());
  findings.lossy |= !missing.empty();
  return read;
}

vm::SharedStack StackReader::stack_of(const Field& owner, const Places::Match& at) {
  const auto number = owner.find("stack");
  const bool edited = translator_.places.edited();
  if (!number && !edited) return nullptr;
  const std::uint32_t index = number ? number->number<std::uint32_t>(0, none - 1) : none;
  // Only an edit can make one saved stack into several, by adding temporaries on the way to some places.
  const std::pair key(index, edited ? identities_.element(at.mark).parent : 0);
  if (const auto known = stacks_.find(key); known != stacks_.end()) return known->second;

  vm::FrozenStack stack;
  if (number) {
    const Field stacks = suspended_["stacks"];
    read_frames(stacks.at(index), at, stack);
  } else {
    stack.frames.emplace_back();
    follow_edit(stack, at, nullptr);
  }
  return stacks_[key] = share(std::move(stack));
}

vm::SharedStack StackReader::cut(const vm::SharedStack& stack, std::size_t frames, MarkId at) {
  vm::FrozenStack outer = stack ? *stack : vm::FrozenStack{{vm::Frame{}}};
  if (frames < outer.frames.size()) {
    outer.temporaries.resize(outer.frames[frames].first_temporary);
    outer.frames.resize(frames);
  }
  FrameMender(translator_, outer, rehearsal_).add_new_temporaries(at);
  return share(std::move(outer));
}

void StackReader::read_frames(const Field& frames, const Places::Match& top, vm::FrozenStack& stack) {
  frames.require(frames.size() > 0, "has no frames");
  const Marks& marks = identities_.marks;
  Places::Match caller;
  for (std::size_t depth = 0; depth < frames.size(); ++depth) {
    const Field saved = frames.at(depth);
    vm::Frame frame{.first_temporary = static_cast<std::uint32_t>(stack.temporaries.size())};
    if (depth > 0) {
      frame.kind =
          marks[caller.mark].part.kind == MarkKind::Tunnel ? vm::Frame::Kind::Tunnel : vm::Frame::Kind::Function;
      frame.return_to = marks.continuation(caller.mark);
    }
    if (const auto start = saved.find("text_start")) {
      start->require(frame.kind == vm::Frame::Kind::Function, "belongs only to a function");
      frame.text_start = start->number<std::uint32_t>();
    }
    if (const auto way_back = saved.find("shared_text"))
      frame.text_return = marks.continuation(place(*way_back, {MarkKind::SharedText}).mark);
    stack.frames.push_back(frame);

    caller = top;
    if (depth + 1 < frames.size()) {
      const Field callee = frames.at(depth + 1);
      caller = place(callee["call"], {MarkKind::Call, MarkKind::Tunnel, MarkKind::External});
    }
    const Field temporaries = saved["temporaries"];
    read_temporaries(temporaries, caller.mark, stack);
    if (translator_.places.edited()) follow_edit(stack, caller, &temporaries);
  }
}

void StackReader::read_temporaries(const Field& saved, MarkId at, vm::FrozenStack& stack) {
  saved.each_member([&](std::string_view name, const Field& held) {
    const std::uint32_t number = identities_.program.temporaries.find(name);
    findings.lossy |= number == none;
    if (number == none || stack.find(number) != nullptr) return;
    try {
      stack.temporaries.push_back({value(held), number});
    } catch (const Lost&) {
      // Temporaries outlive diverts, and one that an earlier knot left behind is not worth a flow's place.
      const auto declared = identities_.marks.declarations_around(identities_.marks[at].element);
      if (std::ranges::find(declared, number, &Declaration::name) != declared.end()) throw;
      findings.lossy = true;
    }
  });
}

void StackReader::follow_edit(vm::FrozenStack& stack, const Places::Match& at, const Field* temporaries) {
  FrameMender mender(translator_, stack, rehearsal_);
  mender.mend(at, temporaries);
  if (mender.guessed) note_approximate(at.mark);
}

void StackReader::note_approximate(MarkId at) {
  if (!std::exchange(report_.approximate, true)) report_.place = identities_.map.describe(identities_.element(at).id);
}

}  // namespace troupe::save
