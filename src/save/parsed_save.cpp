#include "save/parsed_save.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <troupe/save.hpp>

namespace troupe::save {
namespace {

constexpr int oldest_ink_save = 8;
constexpr int newest_ink_save = 10;

/// The most levels of JSON that a value takes for each collection in it.
constexpr std::size_t levels_per_collection = 4;

story::JsonDocument parse_text(std::string_view text, LoadLimits limits, std::uint32_t collection_depth) {
  limits.nesting = std::max(limits.nesting, limits.nesting + levels_per_collection * collection_depth);
  try {
    return {text, limits, ErrorCode::BadSave};
  } catch (const Error& cause) {
    const std::string_view cure = cause.code() == ErrorCode::BadSave ? "; load an earlier save" : "";
    throw Error(cause.code(), fmt::format("cannot read the save: {}{}", cause.what(), cure));
  }
}

}  // namespace

ParsedSave::ParsedSave(std::string_view text, const LoadLimits& limits, std::uint32_t collection_depth)
    : document_(parse_text(text, limits, collection_depth)), top_(document_.root()) {
  check_version();
  if (!top_.flag("raw_bytes")) story::require_utf8(text, ErrorCode::BadSave);
}

void ParsedSave::check_version() const {
  if (!top_.is(Field::Kind::object) || (!top_.find("version") && !is_inks())) {
    throw Error(ErrorCode::BadSave,
                "the JSON is not a save, since it has neither 'version' nor 'inkSaveVersion'; "
                "name a file that Troupe, ink or inkjs saved");
  }
  if (is_inks()) {
    const int version = top_["inkSaveVersion"].number<int>();
    if (version >= oldest_ink_save && version <= newest_ink_save) return;
    throw Error(ErrorCode::BadSave,
                fmt::format("the save has inkSaveVersion {}, and Troupe reads {} to {}; save it again with ink 1.2",
                            version, oldest_ink_save, newest_ink_save));
  }
  if (const auto version = top_["version"].number<std::uint64_t>(1); version > save_format_version) {
    throw Error(ErrorCode::BadSave,
                fmt::format("the save has format version {}, which is newer than this Troupe's {}; upgrade Troupe",
                            version, save_format_version));
  }
}

}  // namespace troupe::save
