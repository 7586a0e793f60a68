#include "save/field.hpp"

#include <fmt/core.h>

namespace troupe::save {

void Field::fail(std::string_view problem) const {
  throw Error(ErrorCode::BadSave, fmt::format("the save is damaged: {} {}; load an earlier save",
                                              parent_ != nullptr ? path() : "it", problem));
}

std::string Field::path() const {
  if (parent_ == nullptr) return {};
  if (index_ != SIZE_MAX) return fmt::format("{}[{}]", parent_->path(), index_);
  return fmt::format("{}{}{}", parent_->path(), parent_->parent_ != nullptr ? "." : "", name_);
}

}  // namespace troupe::save
