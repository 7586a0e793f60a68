#pragma once

#include <string_view>

namespace troupe::story {

/// The JSON in a script that only assigns it, such as Inky's `var storyContent = {...};`. Any other text comes back
/// whole, but for a byte-order mark.
std::string_view without_script(std::string_view text);

/// Whether text starts as compiled ink does, in such a script or not.
bool looks_compiled(std::string_view text);

}  // namespace troupe::story
