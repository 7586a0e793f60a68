#pragma once

#include <troupe/check.hpp>

#include "check/model.hpp"

namespace troupe::checker {

/// The map for a report whose passages, endings and findings are filled in.
KnotMap map_knots(const Model& model, const CheckReport& report);

}  // namespace troupe::checker
