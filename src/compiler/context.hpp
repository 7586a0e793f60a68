#pragma once

#include <string_view>

#include <troupe/compile.hpp>

#include "compiler/diagnostics.hpp"
#include "compiler/source.hpp"
#include "story/arena.hpp"

namespace troupe::compiler {

using story::Arena;

/// What every pass of one compilation shares.
struct Context {
  explicit Context(const CompileOptions& options) : options(options) {}

  [[nodiscard]] std::uint32_t line(Location at) const { return files[at.file].line(at.offset); }

  /// Stops compiling if `levels` passes the limit. `what` names the things that nest.
  void check_nesting(std::size_t levels, Location at, std::string_view what) {
    if (levels <= options.limits.nesting) return;
    report.stop(at, fmt::format("{} nest deeper than the limit of {} levels here; move some into a knot of their "
                                "own, or raise LoadLimits::nesting",
                                what, options.limits.nesting));
  }

  const CompileOptions& options;
  SourceFiles files;
  Reporter report{files};
  Arena arena;            ///< Of the syntax tree.
  std::size_t depth = 0;  ///< The `Nesting`s now alive.
};

/// One level of recursion. The levels of all kinds share one limit, which is what bounds the stack.
class Nesting {
public:
  Nesting(Context& context, Location at, std::string_view what) : context_(context) {
    context.check_nesting(++context.depth, at, what);
  }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting() { --context_.depth; }

private:
  Context& context_;
};

}  // namespace troupe::compiler
