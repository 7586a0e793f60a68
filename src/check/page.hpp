#pragma once

#include <string_view>

namespace troupe::checker {

/// page/report.html with its style and scripts, which the build embeds.
std::string_view page_template();

}  // namespace troupe::checker
