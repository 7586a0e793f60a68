#pragma once

#include <memory>

#include <troupe/save.hpp>

#include "core/setup.hpp"
#include "vm/version.hpp"

namespace troupe::detail {

/// The entries in which a version of a world differs from the one that a mark stands for; or all of them, if the mark
/// is of another story.
WorldEntries entries_since(const EntryMark& since, std::shared_ptr<const Setup> setup,
                           std::shared_ptr<const vm::Version> version, FlowId last_flow);

}  // namespace troupe::detail
