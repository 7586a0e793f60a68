#pragma once

#include <string_view>

namespace troupe::compiler {

/// The text of include/troupe/troupe.ink, which the build embeds.
std::string_view standard_include();

}  // namespace troupe::compiler
