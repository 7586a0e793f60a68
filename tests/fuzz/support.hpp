#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include <troupe/direct.hpp>

namespace troupe::fuzz {

inline std::string_view as_text(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

/// The result of a call; or nothing if it refuses its input, as it may. Any other exception is a finding.
template <class Call>
auto unless_refused(const Call& call) -> std::optional<decltype(call())> {
  try {
    return call();
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// For `LLVMFuzzerCustomMutator`, on input that is JSON after `skip` bytes. Most changes to bytes would only break its
/// syntax, so half of these change its structure. Returns the new size.
std::size_t mutate_json(std::uint8_t* data, std::size_t size, std::size_t room, unsigned seed, std::size_t skip = 0);

/// Every `.ink` file of the tests, in a fixed order.
std::vector<std::filesystem::path> test_stories();

/// The folder of a story that has translations.
inline std::filesystem::path translated_example() { return TROUPE_TESTS_DIR "/../examples/translation"; }
inline constexpr std::array catalog_names = {"fr.xlf", "fr.csv", "fr.po"};

/// A world with small limits, in which the externals of the tests' stories are bound or fall back.
DirectWorld world_for(const Story& story);

/// Takes one step, which `draw` picks. Returns false if the flow has ended.
bool step(DirectFlow& flow, std::size_t draw);

/// Plays a few steps. Aborts unless a save at each of them loads with no loss, and then gives the same bytes.
void play(DirectFlow& flow, std::size_t draw);

/// The same for a new flow, if a world can be made of the story.
void play(const Story& story, std::size_t draw);

}  // namespace troupe::fuzz
