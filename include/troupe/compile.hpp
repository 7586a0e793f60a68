#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <troupe/error.hpp>
#include <troupe/limits.hpp>

namespace troupe {

enum class Severity : std::uint8_t {
  Error,    ///< No story comes out.
  Warning,  ///< The story compiles, but probably not as its writer meant.
  Todo,     ///< A `TODO:` line that the writer left.
};

/// One thing that the compiler has to say about a place in ink source.
struct Diagnostic {
  Severity severity = Severity::Error;
  std::string file;
  std::uint32_t line = 0;    ///< From 1.
  std::uint32_t column = 0;  ///< From 1, in Unicode code points.
  std::string message;
  std::string source_line;  ///< Without its line break, and cut after 4,096 code points.
};

/// `file:line:column: error: message`, then the source line and a caret. No line break ends it.
std::string to_string(const Diagnostic& diagnostic);

/// Gives the bytes of a file that an `INCLUDE` names, or nothing if there is no such file. The path is
/// the main file's folder joined to the written name, normalised, with backslashes read as slashes.
/// Its `string()` keeps a scheme such as `res://`.
/// An `Error` that it throws becomes a diagnostic on that `INCLUDE`.
using FileResolver = std::function<std::optional<std::string>(const std::filesystem::path&)>;

struct CompileOptions {
  /// When empty, includes come from the disk, wherever they point. Set it for source that you do not trust.
  FileResolver resolver;
  /// Counts visits to every knot, stitch, choice and gather, and not just those that the story asks about.
  bool count_all_visits = false;
  LoadLimits limits;
};

/// Source with errors in it. The code is `BadStory`, and `what()` renders the errors.
class CompileError : public Error {
public:
  explicit CompileError(std::vector<Diagnostic> diagnostics);

  /// The errors and the warnings, by file and then by position.
  [[nodiscard]] const std::vector<Diagnostic>& diagnostics() const noexcept { return *diagnostics_; }

private:
  std::shared_ptr<const std::vector<Diagnostic>> diagnostics_;  // Shared, so that copying cannot throw.
};

struct CompiledJson {
  std::string json;                  ///< What inkle's compiler writes, so that any ink runtime plays it.
  std::vector<Diagnostic> warnings;  ///< `TODO` lines too.
};

/// Compiles ink source. `name` labels diagnostics, and includes are found from its folder.
/// Throws `CompileError`, or `Limit` if the JSON would be too large to load. Any number of threads may compile at once.
CompiledJson compile_text(std::string_view source, const std::filesystem::path& name,
                          const CompileOptions& options = {});

/// `compile_text` on a file from the disk. Also throws `Io`, or `Limit` for a file that is too large.
CompiledJson compile_file(const std::filesystem::path& path, const CompileOptions& options = {});

}  // namespace troupe
