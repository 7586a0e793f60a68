// The ink parser and compiler. What compiles must also load from its JSON, and play.

#include "support.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace troupe;
  const std::string_view source = fuzz::as_text(data, size);
  // `INCLUDE half.ink` gives the second half of the input, and nothing is read from the disk.
  const CompileOptions options{.resolver = [&](const std::filesystem::path& path) {
    return path == "half.ink" ? std::optional<std::string>(source.substr(size / 2)) : std::nullopt;
  }};
  const auto compiled = fuzz::unless_refused([&] { return compile_text(source, "story.ink", options); });
  if (compiled) fuzz::play(Story::from_json(compiled->json), size);
  return 0;
}
