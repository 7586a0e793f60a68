#pragma once

// The guard log of a suspended flow. A guard is named by its choice, or by its statement and its place among that
// statement's guards, so that it can be found in an edited story.

#include <cstdint>
#include <memory>
#include <span>

#include "save/stacks.hpp"
#include "vm/flow_state.hpp"

namespace troupe::save {

struct GuardPlace {
  MarkId mark = none;
  std::uint32_t nth = 0;
};

GuardPlace place_of_guard(const Identities& identities, std::uint32_t site);

/// The log for the choices that a flow has now. A guard that the story has lost is left out, and a choice that the save
/// has no guard for gets an unrecorded one. Null if no choice can go stale.
std::unique_ptr<vm::GuardLog> read_guards(Translator& translator, const Field& suspended,
                                          std::span<vm::PendingChoice> choices,
                                          const std::function<vm::Rehearsal&()>& rehearsal);

}  // namespace troupe::save
