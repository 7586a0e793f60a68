#pragma once

// Most of a large save is ints, bools and the ids of variables, in text that the story itself prepared. Comparing
// with that text is several times faster than parsing it.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "save/cells.hpp"

namespace troupe::save {

/// A flow's save, in two parts.
struct SplitSave {
  std::vector<CellValue> cells;  ///< Its ints and bools.
  std::string rest;              ///< The save without those, and without `global_ids`. Nothing in it is checked.
};

/// Gives nothing unless the save starts exactly as `write_flow` starts one, for these variables.
std::optional<SplitSave> split_plain_variables(const Stage& stage, std::string_view save);

}  // namespace troupe::save
