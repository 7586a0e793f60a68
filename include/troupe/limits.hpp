#pragma once

#include <cstddef>
#include <cstdint>

namespace troupe {

/// Bounds on what is read from a story or a save. Input past one is refused with `ErrorCode::Limit`,
/// or with a diagnostic when it is ink source.
struct LoadLimits {
  std::size_t file_bytes = std::size_t{256} << 20;  ///< One story, with its includes, or one save.
  std::size_t nesting = 512;                        ///< Levels of JSON, or of braces, weave and includes in source.
};

/// Bounds on a running story. A step that passes one faults its own flow and nothing else.
struct Limits {
  /// The work of one step. Eight instructions count as one jump, and work on strings, lists, collections and bindings
  /// counts by its size.
  std::uint64_t step_jumps = 10'000'000;
  std::uint32_t call_depth = 100'000;                   ///< Functions, tunnels and threads, nested.
  std::size_t string_bytes = std::size_t{16} << 20;     ///< One string value.
  std::size_t output_bytes = std::size_t{64} << 20;     ///< The text, tags and choices of one step.
  std::size_t stack_values = std::size_t{4} << 20;      ///< Temporaries and operands that one flow holds.
  std::size_t collection_items = std::size_t{4} << 20;  ///< Values in one collection, nested ones included.
  std::uint32_t collection_depth = 128;                 ///< Collections inside collections.
  std::uint32_t flow_requests = 100'000;                ///< Unanswered requests to one flow; more are answered `Limit`.
  std::uint32_t world_requests = 10'000'000;            ///< The same, to a world and all its flows and registries.
  std::uint32_t interruptions = 64;                     ///< Of one flow, nested; one more is answered `Limit`.
  /// The memory that one flow holds, with all that its step makes; and the size of any one collection.
  std::size_t memory_bytes = std::size_t{128} << 20;

  bool operator==(const Limits&) const = default;
};

}  // namespace troupe
