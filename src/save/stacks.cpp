#include "save/stacks.hpp"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

namespace troupe::save {
namespace {

using story::Op;

vm::Value constant_value(const vm::Script& script, Address address) {
  const story::Instruction& push = script.program.code[address];
  switch (push.op) {
  case Op::PushBool: return vm::Value::boolean(push.a != 0);
  case Op::PushFloat: return vm::Value::real(std::bit_cast<float>(push.a));
  case Op::PushString: return vm::Value::literal(script.program.literals[push.a].text);
  case Op::PushList: return script.list_constants[push.a];
  case Op::PushTarget: return vm::Value::target(push.a);
  default: return vm::Value::integer(static_cast<std::int32_t>(push.a));
  }
}

vm::SharedStack shared(vm::FrozenStack stack) {
  const bool bare = stack.frames.size() == 1 && stack.temporaries.empty() && stack.frames[0].text_return == none;
  return bare ? nullptr : std::make_shared<vm::FrozenStack>(std::move(stack));
}

}  // namespace

Places::Match StackReader::place(const Field& id, std::initializer_list<MarkKind> kinds) {
  const Places::Match found = translator_.places.require(id);
  id.require(kinds.size() == 0 || std::ranges::count(kinds, identities_.marks[found.mark].part.kind) > 0,
             "names the wrong kind of place");
  if (!translator_.places.edited()) return found;
  if (found.approximate && !std::exchange(report_.approximate, true))
    report_.place = identities_.map.describe(identities_.marks[found.mark].element);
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
    follow_edit(stack, at);
  }
  return stacks_[key] = shared(std::move(stack));
}

vm::SharedStack StackReader::cut(const vm::SharedStack& stack, std::size_t frames, MarkId at) {
  vm::FrozenStack outer = stack ? *stack : vm::FrozenStack{{vm::Frame{}}};
  if (frames < outer.frames.size()) {
    outer.temporaries.resize(outer.frames[frames].first_temporary);
    outer.frames.resize(frames);
  }
  add_new_temporaries(outer, at);
  return shared(std::move(outer));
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
    read_temporaries(saved["temporaries"], caller.mark, stack);
    if (translator_.places.edited()) follow_edit(stack, caller);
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

void StackReader::follow_edit(vm::FrozenStack& stack, const Places::Match& at) {
  if (at.old != nullptr && !translator_.places.alignment().at_home(*at.old, identities_.element(at.mark)))
    enter_new_tunnel(stack, at);
  add_new_temporaries(stack, at.mark);
}

/// A place that was moved into a tunnel of its own needs a frame to return through.
void StackReader::enter_new_tunnel(vm::FrozenStack& stack, const Places::Match& at) {
  const story::SourceMap& map = identities_.map;
  const Element& now = identities_.element(at.mark);
  const Element* home = translator_.places.alignment().home(*at.old);
  const auto ways_in = map.entrances.find(now.scope);
  const bool in_function = identities_.program.containers[map.origins[now.scope].container].called;
  if (in_function && stack.frames.back().kind != vm::Frame::Kind::Function)
    throw Lost{fmt::format("{} is now inside a function", map.describe(now.id)), map.outline[now.scope].name};
  if (home == nullptr || ways_in == map.entrances.end()) return;
  std::vector<ElementId> calls;
  for (const ElementId way : ways_in->second) {
    if (map.outline[way].scope != home->id) continue;
    if (!map.outline[way].is(Element::Kind::Tunnel)) return;
    calls.push_back(way);
  }
  if (calls.empty()) return;
  if (calls.size() > 1)
    throw Lost{fmt::format("{} is now inside a tunnel that is called more than once", map.describe(now.id)),
               home->name};
  const std::span<const MarkId> parts = identities_.marks.of(calls.front());
  const MarkId call =
      *std::ranges::find(parts, MarkKind::Tunnel, [&](MarkId id) { return identities_.marks[id].part.kind; });
  const std::vector<vm::Temporary> own(stack.temporaries.begin() + stack.frames.back().first_temporary,
                                       stack.temporaries.end());
  add_new_temporaries(stack, call);
  stack.frames.push_back({vm::Frame::Kind::Tunnel, identities_.marks.continuation(call),
                          static_cast<std::uint32_t>(stack.temporaries.size())});
  stack.temporaries.insert(stack.temporaries.end(), own.begin(), own.end());
}

/// Gives the top frame the temporaries that an edit declared on the way to where it stands.
void StackReader::add_new_temporaries(vm::FrozenStack& stack, MarkId at) {
  const story::Outline& outline = identities_.map.outline;
  const Element& place = identities_.element(at);
  for (const Declaration& declared : identities_.marks.declarations_around(place.id)) {
    const bool on_the_way = declared.element < place.id && outline[outline[declared.element].parent].holds(place.id);
    if (!on_the_way || stack.find(declared.name) != nullptr) continue;
    if (declared.constant != none) {
      stack.temporaries.push_back({constant_value(translator_.stage.rules.script, declared.constant), declared.name});
      continue;
    }
    const Address start = identities_.marks.continuation(identities_.marks.start_of(declared.element));
    const std::optional<vm::Value> value = rehearsal_().temporary(start, shared(stack), declared.name);
    stack.temporaries.push_back({value.value_or(vm::Value::integer(0)), declared.name});
    if (!std::exchange(report_.approximate, true)) report_.place = identities_.map.describe(place.id);
  }
}

}  // namespace troupe::save
