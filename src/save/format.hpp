#pragma once

// Words that both the writer and the reader know.

#include <array>
#include <string_view>

#include <troupe/save.hpp>

namespace troupe::save {

static_assert(save_format_version == 2);
inline constexpr std::string_view save_opening = R"({"version":2)";
inline constexpr std::string_view globals_opening = R"(,"globals":{)";
inline constexpr std::string_view global_ids_opening = R"(},"global_ids":{)";

/// By `story::FixedCounter`.
inline constexpr std::array<std::string_view, 3> fixed_counter_names{"turn_index", "rng_seed", "previous_random"};
/// By `vm::Transcript::Kind`.
inline constexpr std::array<std::string_view, 4> said_names{"tag", "line", "warning", "error"};
/// By `vm::Draft::Glue`.
inline constexpr std::array<std::string_view, 3> glue_names{"none", "live", "stuck"};

}  // namespace troupe::save
