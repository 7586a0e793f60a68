#pragma once

#include <functional>

#include "compiler/syntax.hpp"

namespace troupe::compiler {

/// Calls `visit` on each block directly inside the item, however deep in its expressions, in the order they run.
void for_each_block(Item& item, const std::function<void(Block&)>& visit);

/// Calls `visit` on each item of the block, and then on the items inside that one.
void for_each_item(Block block, const std::function<void(Item&)>& visit);

/// Whether a function is called anywhere inside the item.
bool has_call(Item& item);

}  // namespace troupe::compiler
