// Setting a flow's place aside for another knot, and going back to it. A step may yet be abandoned or rewound, so until
// it commits it only moves `beneath_` along the flow's chain of places.

#include <memory>
#include <utility>

#include "story/builtins.hpp"
#include "vm/machine.hpp"

namespace troupe::vm {
namespace {

/// Drops the places above `wanted`, which is one of the flow's interrupted places or null.
void drop_places_above(FlowState& flow, const FlowState* wanted) {
  while (flow.interrupted.get() != wanted) flow.interrupted = std::exchange(flow.interrupted->interrupted, nullptr);
}

}  // namespace

/// `->->` or `DONE`, at the outermost level of the interrupting knot. `onward` is as for a tunnel.
Machine::Halt Machine::end_interruption(const Value& onward) {
  const FlowState& place = *beneath_;
  // As before any sleep, the line so far is final.
  if (place.status == Status::Sleeping && draft_.line_pending() && !close_pending_line()) return Stop::Finished;
  beneath_ = place.interrupted.get();
  if (onward.is(Type::Target)) {
    next_ = program_->containers[onward.container()].entry;
    return {};
  }

  output_.tally.done_at_line = none;
  if (place.status == Status::Ready) {
    outcome_.put_back = &place;
    return finish(Status::Ready);
  }
  if (place.status != Status::Choosing && place.status != Status::Sleeping) return end_flow();
  output_.tally.lines += draft_.flush(output_.transcript);
  outcome_.returned = !place.position;
  if (outcome_.returned) return review(place);
  resume(place);
  return {};
}

[[TROUPE_NOINLINE]] void Machine::commit_interruptions() {
  FlowState& flow = *flow_;
  if (outcome_.status == Status::Ended || outcome_.status == Status::Faulted) return flow.interrupted.reset();
  if (outcome_.put_back == &flow) return;
  if (outcome_.put_back != nullptr) {
    drop_places_above(flow, outcome_.put_back);
    flow.swap_place(*flow.interrupted);
  }
  if (beneath_ != &flow) return drop_places_above(flow, beneath_);
  auto set_aside = std::make_unique<FlowState>();
  set_aside->swap_place(flow);
  set_aside->interrupted = std::move(flow.interrupted);
  flow.interrupted = std::move(set_aside);
  beneath_ = flow.interrupted.get();  // The commit may yet have to be tried again.
}

}  // namespace troupe::vm
