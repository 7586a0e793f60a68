#pragma once

#include <algorithm>
#include <memory_resource>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include <troupe/compile.hpp>

#include "compiler/diagnostics.hpp"
#include "compiler/source.hpp"

namespace troupe::compiler {

/// Owns the syntax tree. It is freed in one go, with no destructor to recurse.
class Arena {
public:
  template <class T>
  T* make(const T& value) {
    return copy(std::span(&value, 1)).data();
  }

  template <class T>
  std::span<T> keep(const std::vector<T>& values) {
    return copy(std::span(values));
  }

  std::string_view keep(std::string_view text) { return {copy(std::span(text)).data(), text.size()}; }

private:
  template <class T, std::size_t Extent>
  std::span<T> copy(std::span<const T, Extent> values) {
    static_assert(std::is_trivially_destructible_v<T>);
    if (values.empty()) return {};
    T* kept = std::pmr::polymorphic_allocator<T>(&memory_).allocate(values.size());
    std::uninitialized_copy(values.begin(), values.end(), kept);
    return {kept, values.size()};
  }

  std::pmr::monotonic_buffer_resource memory_;
};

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
  Arena arena;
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
