#include "save/suspended_flow.hpp"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "save/format.hpp"
#include "vm/collections.hpp"

namespace troupe::save {
namespace {

using story::Op;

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

vm::Value constant_value(const vm::Script& script, Address address) {
  if (address == none) return vm::Value::integer(0);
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

bool top_frame_has(const vm::FrozenStack& stack, std::uint32_t temporary) {
  const auto first = stack.temporaries.begin() + stack.frames.back().first_temporary;
  return std::ranges::find(first, stack.temporaries.end(), temporary, &vm::Temporary::name) != stack.temporaries.end();
}

class PlaceReader {
public:
  PlaceReader(Translator& translator, const Field& suspended, vm::FlowState& flow, FlowReport& report)
      : translator_(translator),
        identities_(translator.stage.identities),
        program_(translator.program),
        suspended_(suspended),
        flow_(flow),
        report_(report) {}

  void read() {
    if (const auto reason = suspended_.find("unresumable")) throw Lost{std::string(reason->text())};
    const Status status = flow_.status;
    const auto position = suspended_.find("position");
    const Field choices = suspended_["choices"];
    const bool at_choices = status == Status::Choosing || (status == Status::Sleeping && !position);
    suspended_.require(status != Status::Ended && status != Status::Faulted && at_choices != position.has_value() &&
                           (!at_choices || choices.size() > 0),
                       "does not fit the flow's status");
    if (position) read_position(*position);

    std::optional<Lost> lost;
    flow_.choices.reserve(choices.size());
    choices.each([&](const Field& choice) {
      try {
        flow_.choices.push_back(read_choice(choice));
      } catch (Lost& cause) {
        lost = std::move(cause);
        report_.dropped_choices.emplace_back(vm::trimmed(choice["text"].text()));
      }
    });
    const bool stands = status == Status::Choosing ? std::ranges::any_of(flow_.choices, &vm::PendingChoice::shown)
                                                   : !at_choices || !flow_.choices.empty();
    if (!stands) throw lost.value_or(Lost{"none of its choices can be offered any more"});
  }

private:
  MarkId place(const Field& id, std::initializer_list<MarkKind> kinds) {
    const Matcher::Match found = translator_.place(id);
    id.require(kinds.size() == 0 || std::ranges::count(kinds, identities_.mark(found.mark).kind) > 0,
               "names the wrong kind of place");
    report_.approximate |= found.approximate;
    return found.mark;
  }

  vm::PendingChoice read_choice(const Field& saved) {
    const MarkId body = place(saved["at"], {MarkKind::Choice, MarkKind::Named, MarkKind::Gather});
    vm::PendingChoice choice{.site = identities_.sites[body], .text = vm::Value::string(saved["text"].text())};
    if (choice.site == none) throw Lost{fmt::format("no choice leads to {}", translator_.describe(saved["at"]))};
    const story::ChoiceSite& site = program_.choices[choice.site];
    choice.fallback = (site.flags & story::ChoicePoint::Fallback) != 0;
    choice.withdrawn = saved.flag("withdrawn") && site.condition != none;
    if (const auto visits = saved.find("visits"))
      choice.detour = detour_to(choice.site, visits->number<std::uint32_t>());
    std::vector<vm::Entries::Entry> tags;
    saved.each_in("tags", [&](const Field& tag) { tags.push_back({{}, vm::Value::string(tag.text())}); });
    if (!tags.empty()) choice.tags = vm::make_collection(vm::Type::Array, vm::Entries(tags));
    choice.stack = stack_of(saved, body);
    return choice;
  }

  [[nodiscard]] Address detour_to(std::uint32_t site, std::uint32_t visits) const {
    const auto fits = [&](const story::Detour& detour) { return detour.site == site && detour.visits == visits; };
    const auto found = std::ranges::find_if(program_.detours, fits);
    return found == program_.detours.end() ? none : found->target;
  }

  void read_position(const Field& saved) {
    flow_.position = std::make_unique<vm::Position>();
    vm::Position& position = *flow_.position;
    saved.each_in("operands", [&](const Field& operand) { position.operands.push_back(translator_.value(operand)); });
    if (const auto knot = saved.find("entering")) {
      knot->require(flow_.status == Status::Ready, "does not fit the flow's status");
      position.entering = translator_.container(*knot);
      if (position.operands.size() == program_.parameter_count(position.entering)) return;
      throw Lost{fmt::format("it starts at {}, whose parameters changed", translator_.describe(*knot))};
    }

    const Field id = saved["at"];
    const MarkId at = flow_.status == Status::Ready ? place(id, {}) : place(id, {MarkKind::External});
    id.require(identities_.mark(at).kind != MarkKind::SharedText, "names the wrong kind of place");
    position.next = flow_.status == Status::Ready ? identities_.continuation(at) : identities_.mark(at).address;
    if (flow_.status != Status::Ready) check_call(position);
    position.stack = stack_of(saved, at);
    saved.each_in("threads", [&](const Field& thread) {
      const MarkId fork = place(thread["at"], {MarkKind::Thread});
      position.threads.push_back({identities_.continuation(fork), stack_of(thread, fork)});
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

  /// The stack of a choice, thread or position whose top frame is at a mark.
  vm::SharedStack stack_of(const Field& owner, MarkId at) {
    const auto number = owner.find("stack");
    if (!number && !translator_.edited()) return nullptr;
    const std::uint32_t index = number ? number->number<std::uint32_t>(0, none - 1) : none;
    // Only an edit can make one saved stack into several, by adding temporaries to a scope.
    const std::pair key(index, translator_.edited() ? identities_.mark(at).scope : 0);
    if (const auto known = stacks_.find(key); known != stacks_.end()) return known->second;

    vm::FrozenStack stack;
    if (number) {
      const Field stacks = suspended_["stacks"];
      read_frames(stacks.at(index), at, stack);
    } else {
      stack.frames.emplace_back();
      add_new_temporaries(stack, at);
    }
    const bool bare = stack.frames.size() == 1 && stack.temporaries.empty() && stack.frames[0].text_return == none;
    return stacks_[key] = bare ? nullptr : std::make_shared<vm::FrozenStack>(std::move(stack));
  }

  void read_frames(const Field& frames, MarkId top, vm::FrozenStack& stack) {
    frames.require(frames.size() > 0, "has no frames");
    MarkId caller = none;
    for (std::size_t depth = 0; depth < frames.size(); ++depth) {
      const Field saved = frames.at(depth);
      vm::Frame frame{.first_temporary = static_cast<std::uint32_t>(stack.temporaries.size())};
      if (caller != none) {
        const bool tunnel = identities_.mark(caller).kind == MarkKind::Tunnel;
        frame.kind = tunnel ? vm::Frame::Kind::Tunnel : vm::Frame::Kind::Function;
        frame.return_to = identities_.continuation(caller);
      }
      if (const auto start = saved.find("text_start")) {
        start->require(frame.kind == vm::Frame::Kind::Function, "belongs only to a function");
        frame.text_start = start->number<std::uint32_t>();
      }
      if (const auto way_back = saved.find("shared_text"))
        frame.text_return = identities_.continuation(place(*way_back, {MarkKind::SharedText}));
      stack.frames.push_back(frame);

      caller = top;
      if (depth + 1 < frames.size()) {
        const Field callee = frames.at(depth + 1);
        caller = place(callee["call"], {MarkKind::Call, MarkKind::Tunnel, MarkKind::External});
      }
      read_temporaries(saved["temporaries"], caller, stack);
      if (translator_.edited()) add_new_temporaries(stack, caller);
    }
  }

  [[nodiscard]] std::span<const Declaration> declarations_around(MarkId at) const {
    const auto found = identities_.survey.declarations.find(identities_.mark(at).scope);
    return found == identities_.survey.declarations.end() ? std::span<const Declaration>() : found->second;
  }

  void read_temporaries(const Field& saved, MarkId at, vm::FrozenStack& stack) {
    saved.each_member([&](std::string_view name, const Field& value) {
      const std::uint32_t number = program_.temporaries.find(name);
      if (number == none || top_frame_has(stack, number)) return;
      try {
        stack.temporaries.push_back({translator_.value(value), number});
      } catch (const Lost&) {
        // Temporaries outlive diverts, and one that an earlier knot left behind is not worth a flow's place.
        const auto declared = declarations_around(at);
        if (std::ranges::find(declared, number, &Declaration::name) != declared.end()) throw;
      }
    });
  }

  /// Gives the top frame the temporaries that an edit declared on the way to where it stands.
  void add_new_temporaries(vm::FrozenStack& stack, MarkId at) {
    const Mark& mark = identities_.mark(at);
    for (const Declaration& declared : declarations_around(at)) {
      if (declared.order > mark.order || !program_.layout.holds(declared.within, mark.container)) continue;
      if (top_frame_has(stack, declared.name)) continue;
      stack.temporaries.push_back({constant_value(translator_.stage.rules.script, declared.constant), declared.name});
      report_.approximate |= declared.constant == none;
    }
  }

  Translator& translator_;
  const Identities& identities_;
  const story::Program& program_;
  const Field& suspended_;
  vm::FlowState& flow_;
  FlowReport& report_;
  boost::unordered_flat_map<std::pair<std::uint32_t, ContainerId>, vm::SharedStack> stacks_;
};

}  // namespace

void read_suspended_flow(Translator& translator, const Field& suspended, vm::FlowState& flow, FlowReport& report) {
  PlaceReader(translator, suspended, flow, report).read();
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
