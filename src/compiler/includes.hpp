#pragma once

#include <filesystem>
#include <string_view>

#include "compiler/context.hpp"
#include "compiler/syntax.hpp"
#include "story/tree.hpp"

namespace troupe::compiler {

/// Parses the main file and all that it includes into one story, and moves their directives to `directives`.
Flow& parse_story(std::string_view source, const std::filesystem::path& name, Context& context,
                  story::Directives& directives);

}  // namespace troupe::compiler
