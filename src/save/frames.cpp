#include "save/frames.hpp"

#include <algorithm>
#include <bit>
#include <string>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fmt/core.h>

namespace troupe::save {
namespace {

std::optional<vm::Value> constant_value(const vm::Script& script, const story::Instruction& push) {
  switch (push.op) {
  case story::Op::PushBool: return vm::Value::boolean(push.a != 0);
  case story::Op::PushInt: return vm::Value::integer(static_cast<std::int32_t>(push.a));
  case story::Op::PushFloat: return vm::Value::real(std::bit_cast<float>(push.a));
  case story::Op::PushString: return vm::Value::literal(script.program.literals[push.a].text);
  case story::Op::PushList: return script.list_constants[push.a];
  case story::Op::PushTarget: return vm::Value::target(push.a);
  case story::Op::PushRef: return push.b != none ? std::optional(vm::Value::global_ref(push.b)) : std::nullopt;
  default: return std::nullopt;
  }
}

}  // namespace

vm::SharedStack share(vm::FrozenStack stack) {
  const bool bare = stack.frames.size() == 1 && stack.temporaries.empty() && stack.frames[0].text_return == none;
  return bare ? nullptr : std::make_shared<vm::FrozenStack>(std::move(stack));
}

void FrameMender::mend(const Places::Match& at, const Field* temporaries) {
  enter_new_tunnel(at);
  set_parameters(at, temporaries);
  add_new_temporaries(at.mark);
}

std::span<const ElementId> FrameMender::ways_into(ElementId scope) const {
  const auto found = map_.entrances.find(scope);
  return found == map_.entrances.end() ? std::span<const ElementId>() : found->second;
}

ElementId FrameMender::own_call() const {
  const Address back = stack_.frames.back().return_to;
  return back == none ? none : identities_.marks[identities_.marks.instruction_at(back - 1)].element;
}

bool FrameMender::returns_from_tunnel(ElementId scope) const {
  const std::span inside = map_.outline.elements().subspan(scope, map_.outline[scope].end - scope);
  return std::ranges::any_of(inside, [&](const Element& one) { return map_.origins[one.id].leaves_tunnel; });
}

/// A place that was moved into a tunnel, or whose knot has become one, needs a frame to return through.
void FrameMender::enter_new_tunnel(const Places::Match& at) {
  const Element& now = identities_.element(at.mark);
  const Element* home = at.old != nullptr ? translator_.places.alignment().home(*at.old) : &map_.outline[now.scope];
  const bool moved = home == nullptr || home->id != now.scope;
  const std::string& knot = map_.outline[now.scope].name;
  if (moved && identities_.program.containers[map_.origins[now.scope].container].called &&
      stack_.frames.back().kind != vm::Frame::Kind::Function) {
    throw Lost{fmt::format("{} is now inside a function", map_.describe(now.id)), knot};
  }
  const bool unchanged =
      !moved && at.old != nullptr && translator_.places.alignment().old_outline[at.old->scope].logic == home->logic;
  const ElementId target = own_call() == none ? none : map_.outline[own_call()].target;
  const bool called_here = own_call() != none && (target == none || map_.outline[target].scope == now.scope);
  if (unchanged || called_here) return;

  std::vector<ElementId> calls;
  for (const ElementId way : ways_into(now.scope)) {
    if (moved && home != nullptr && map_.outline[way].scope != home->id) continue;
    if (!map_.outline[way].is(Element::Kind::Tunnel)) return;
    calls.push_back(way);
  }
  if (calls.empty() || (!moved && !returns_from_tunnel(now.scope))) return;
  if (calls.size() > 1)
    throw Lost{fmt::format("{} is now inside a tunnel that is called from several places", map_.describe(now.id)),
               knot};
  const Marks& marks = identities_.marks;
  const MarkId call =
      *std::ranges::find(marks.of(calls.front()), MarkKind::Tunnel, [&](MarkId id) { return marks[id].part.kind; });
  const std::vector<vm::Temporary> own(stack_.temporaries.begin() + stack_.frames.back().first_temporary,
                                       stack_.temporaries.end());
  add_new_temporaries(call);
  stack_.frames.push_back(
      {vm::Frame::Kind::Tunnel, marks.continuation(call), static_cast<std::uint32_t>(stack_.temporaries.size())});
  stack_.temporaries.insert(stack_.temporaries.end(), own.begin(), own.end());
  guessed = true;
}

/// A parameter that stands where a vanished one stood has been renamed. Any other new one gets what its call passes.
void FrameMender::set_parameters(const Places::Match& at, const Field* temporaries) {
  const story::Program& program = identities_.program;
  const Element& place = identities_.element(at.mark);
  const Element& scope = map_.outline[place.scope];
  const std::vector<std::uint32_t> now = identities_.marks.parameters_around(place.id);
  if (&place == &scope) return;
  std::vector<std::string> was;
  boost::split(was, at.old_parameters, boost::is_any_of(","));
  was.pop_back();
  const auto is_gone = [&](const std::string& name) {
    return std::ranges::count(now, program.temporaries.find(name)) == 0;
  };
  for (const std::string& name : was) {
    if (is_gone(name) && program.globals.find(name) != none)
      throw Lost{fmt::format("the parameter '{}' of '{}' is now a global, which has not been set", name, scope.name),
                 scope.name};
  }
  // A save of format 1 does not say what the parameters were, but a name that the story lacks can only be an old one.
  if (at.old == nullptr && temporaries != nullptr && now.size() == 1) {
    temporaries->each_member([&](std::string_view name, const Field&) {
      if (program.temporaries.find(name) == none) was.emplace_back(name);
    });
  }

  for (std::size_t index = 0; index < now.size(); ++index) {
    const bool renamed = was.size() == now.size() && is_gone(was[index]) &&
                         std::ranges::count(was, program.temporaries[now[index]]) == 0;
    const auto saved = renamed && temporaries != nullptr ? temporaries->find(was[index]) : std::nullopt;
    if (saved) set(now[index], translator_.value(*saved));
    // A flow that came in by a label never had it.
    if (stack_.find(now[index]) != nullptr || std::ranges::count(was, program.temporaries[now[index]]) > 0) continue;
    const std::optional<vm::Value> value = passed(scope, now.size() - 1 - index);
    if (!value) {
      throw Lost{fmt::format("'{}' has a new parameter, '{}', and no one constant is passed for it", scope.name,
                             program.temporaries[now[index]]),
                 scope.name};
    }
    set(now[index], *value);
  }
}

/// The constant that the frame's own call passes for a parameter, or else that every way into its scope does.
std::optional<vm::Value> FrameMender::passed(const Element& scope, std::size_t from_last) const {
  const ElementId own = own_call();
  if (own != none && map_.outline[own].target == scope.id) return constant_argument(own, scope.id, from_last);
  std::optional<vm::Value> agreed;
  for (const ElementId way : ways_into(scope.id)) {
    const std::optional<vm::Value> value = constant_argument(way, scope.id, from_last);
    if (!value || (agreed && !same(*agreed, *value))) return std::nullopt;
    agreed = value;
  }
  return agreed;
}

std::optional<vm::Value> FrameMender::constant_argument(ElementId call, ElementId scope, std::size_t from_last) const {
  const story::Program& program = identities_.program;
  const ContainerId knot = map_.origins[scope].container;
  Address at = identities_.marks.continuation(identities_.marks.start_of(call));
  const auto is_in_call = [&] { return at < program.code.size() && map_.owners[program.origins[at]] == call; };
  while (is_in_call() && program.code[at].op != story::Op::Thread && program.target_of(program.origin(at)) != knot)
    ++at;
  if (!is_in_call() || at <= from_last) return std::nullopt;
  // Each argument after it must be one instruction, or there is no telling where it ends.
  for (const story::Instruction& later : std::span(program.code).subspan(at - from_last, from_last)) {
    const bool reads =
        later.op == story::Op::GetGlobal || later.op == story::Op::GetTemp || later.op == story::Op::PushRef;
    if (!reads && !constant_value(translator_.stage.rules.script, later)) return std::nullopt;
  }
  return constant_value(translator_.stage.rules.script, program.code[at - from_last - 1]);
}

void FrameMender::set(std::uint32_t name, vm::Value value) {
  const auto held = std::ranges::find(stack_.temporaries.begin() + stack_.frames.back().first_temporary,
                                      stack_.temporaries.end(), name, &vm::Temporary::name);
  (held != stack_.temporaries.end() ? *held : stack_.temporaries.emplace_back(vm::Temporary{{}, name})).value =
      std::move(value);
}

/// Gives the top frame the temporaries that an edit declared on the way to where it stands.
void FrameMender::add_new_temporaries(MarkId at) {
  const story::Outline& outline = map_.outline;
  const Element& place = identities_.element(at);
  const std::span<const Declaration> all = identities_.marks.declarations_around(place.id);
  for (const Declaration& declared : all) {
    const bool on_the_way = declared.element < place.id && outline[outline[declared.element].parent].holds(place.id);
    if (declared.kind != Declaration::Kind::Temporary || !on_the_way || stack_.find(declared.name) != nullptr) continue;
    const bool changes = std::ranges::any_of(all, [&](const Declaration& other) {
      return other.name == declared.name && declared.element < other.element && other.element < place.id;
    });
    std::optional<vm::Value> value;
    if (declared.constant == none || changes) {
      const Address start = identities_.marks.continuation(identities_.marks.start_of(declared.element));
      value = rehearsal_().temporary(start, share(stack_), declared.name);
      guessed = true;
    }
    if (!value && declared.constant != none)
      value = constant_value(translator_.stage.rules.script, identities_.program.code[declared.constant]);
    set(declared.name, value.value_or(vm::Value::integer(0)));
  }
}

}  // namespace troupe::save
