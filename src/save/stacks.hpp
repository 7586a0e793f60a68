#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <tuple>

#include "save/suspended_flow.hpp"

namespace troupe::save {

/// Reads the places, values and call stacks of one suspended flow, and notes what an edit did to them.
/// Each of its functions throws `Lost` if the story no longer has what the flow needs.
class StackReader {
public:
  StackReader(Translator& translator, const Field& suspended, FlowReport& report,
              const std::function<vm::Rehearsal&()>& rehearsal)
      : translator_(translator),
        identities_(translator.stage.identities),
        suspended_(suspended),
        report_(report),
        rehearsal_(rehearsal) {}

  /// A place that the flow stands at, which must be of one of the kinds, if any are given.
  Places::Match place(const Field& id, std::initializer_list<MarkKind> kinds);
  vm::Value value(const Field& saved);
  /// The stack of a choice, thread or position whose top frame is at a place.
  vm::SharedStack stack_of(const Field& owner, const Places::Match& at);
  /// A copy of the first frames of a stack, whose top frame is then at a mark.
  vm::SharedStack cut(const vm::SharedStack& stack, std::size_t frames, MarkId at);
  void note_approximate(MarkId at);

  PlaceFindings findings;

private:
  void read_frames(const Field& frames, const Places::Match& top, vm::FrozenStack& stack);
  void read_temporaries(const Field& saved, MarkId at, vm::FrozenStack& stack);
  void follow_edit(vm::FrozenStack& stack, const Places::Match& at, const Field* temporaries);

  Translator& translator_;
  const Identities& identities_;
  const Field& suspended_;
  FlowReport& report_;
  const std::function<vm::Rehearsal&()>& rehearsal_;
  boost::unordered_flat_map<std::pair<std::uint32_t, ElementId>, vm::SharedStack> stacks_;
};

}  // namespace troupe::save
