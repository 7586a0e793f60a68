#include "save/field.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <troupe/save.hpp>

#include "story/parse_json.hpp"

namespace troupe::save {
namespace {

namespace json = boost::json;

constexpr int oldest_ink_save = 8;
constexpr int newest_ink_save = 10;

/// The levels of JSON that a value takes for each collection in it.
constexpr std::size_t levels_per_collection = 4;

json::value parse_text(std::string_view text, LoadLimits limits, std::uint32_t collection_depth,
                       json::storage_ptr storage) {
  limits.nesting = std::max(limits.nesting, limits.nesting + levels_per_collection * collection_depth);
  try {
    json::value parsed = story::parse_json(text, limits, ErrorCode::BadSave, std::move(storage));
    if (!parsed.is_object() || !parsed.get_object().contains("raw_bytes"))
      story::require_utf8(text, ErrorCode::BadSave);
    return parsed;
  } catch (const Error& cause) {
    const std::string_view cure = cause.code() == ErrorCode::BadSave ? "; load an earlier save" : "";
    throw Error(cause.code(), fmt::format("cannot read the save: {}{}", cause.what(), cure));
  }
}

}  // namespace

void Field::fail(std::string_view problem) const {
  throw Error(ErrorCode::BadSave, fmt::format("the save is damaged: {} {}; load an earlier save",
                                              parent_ != nullptr ? path() : "it", problem));
}

std::string Field::path() const {
  if (parent_ == nullptr) return {};
  if (index_ != SIZE_MAX) return fmt::format("{}[{}]", parent_->path(), index_);
  return fmt::format("{}{}{}", parent_->path(), parent_->parent_ != nullptr ? "." : "", name_);
}

json::value parse_save(std::string_view text, const LoadLimits& limits, std::uint32_t collection_depth,
                       json::storage_ptr storage) {
  json::value parsed = parse_text(text, limits, collection_depth, std::move(storage));
  const Field save(parsed);
  if (parsed.is_object() && is_ink_save(save)) {
    const int version = save["inkSaveVersion"].number<int>();
    if (version >= oldest_ink_save && version <= newest_ink_save) return parsed;
    throw Error(ErrorCode::BadSave,
                fmt::format("the save has inkSaveVersion {}, and Troupe reads {} to {}; save it again with ink 1.2",
                            version, oldest_ink_save, newest_ink_save));
  }
  if (!parsed.is_object() || !save.find("version")) {
    throw Error(ErrorCode::BadSave,
                "the JSON is not a save, since it has neither 'version' nor 'inkSaveVersion'; "
                "name a file that Troupe, ink or inkjs saved");
  }
  if (const auto version = save["version"].number<std::uint64_t>(1); version > save_format_version) {
    throw Error(ErrorCode::BadSave,
                fmt::format("the save has format version {}, which is newer than this Troupe's {}; upgrade Troupe",
                            version, save_format_version));
  }
  return parsed;
}

}  // namespace troupe::save
