#pragma once

// Ink source to ink's compiled form. The passes, in order:
//
//   includes    reads each file (source), parses it (parser), takes out its directives, and splices it in
//   names       tables every declaration, and refuses names that clash
//   resolve     ties each use of a name to its declaration, and checks the use
//   weave       nests choices and gathers, and ties loose ends to gathers
//   emit        lays out the containers (assembler)
//
// Shuffles are seeded by container path and saves name those paths, so the layout is that of inkle's
// compiler, node for node. What that compiler refuses is refused too, so a story also opens in Inky.

#include <filesystem>
#include <string_view>
#include <vector>

#include <troupe/compile.hpp>

#include "story/tree.hpp"

namespace troupe::compiler {

struct Compiled {
  story::Tree tree;
  std::vector<Diagnostic> warnings;
};

/// Throws `CompileError`.
Compiled compile(std::string_view source, const std::filesystem::path& name, const CompileOptions& options);

}  // namespace troupe::compiler
