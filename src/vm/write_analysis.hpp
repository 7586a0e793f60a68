#pragma once

#include <vector>

#include "vm/rules.hpp"

namespace troupe::vm {

/// Works out `Rules::may_write_world`. It errs only towards yes.
std::vector<bool> find_world_writes(const Rules& rules);

}  // namespace troupe::vm
