#include "compile.hpp"

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <system_error>

#include <fmt/core.h>

#include <troupe/compile.hpp>
#include <troupe/files.hpp>
#include <troupe/story.hpp>

#include "load_story.hpp"
#include "terminal.hpp"

namespace troupe::cli {
namespace {

void write_story(const std::filesystem::path& path, std::string_view json) {
  if (path == "-") return write_out(json);
  // A device or a pipe, such as /dev/null, has no content to lose.
  std::error_code absent;
  if (!std::filesystem::is_other(path, absent)) return replace_file(path, json);
  if (!(std::ofstream(path, std::ios::binary) << json << std::flush)) {
    throw Error(ErrorCode::Io,
                fmt::format("cannot write {}: {}", path.string(), std::generic_category().message(errno)));
  }
}

}  // namespace

int compile(const CompileCommand& command) {
  std::error_code absent;
  if (command.output.extension() == ".ink" || std::filesystem::equivalent(command.story, command.output, absent)) {
    fmt::print(stderr, "troupe: writing to {} would replace ink source; give -o a .json file\n",
               command.output.string());
    return 2;
  }
  try {
    if (command.disassemble) {
      const Story story = Story::load(command.story, {.count_all_visits = command.count_all_visits});
      print_diagnostics(story.warnings());
      write_story(command.output.empty() ? "-" : command.output, story.disassemble());
      return 0;
    }
    const CompiledJson compiled = compile_file(command.story, {.count_all_visits = command.count_all_visits});
    print_diagnostics(compiled.warnings);
    if (!command.output.empty()) write_story(command.output, compiled.json);
    return 0;
  } catch (const CompileError& error) {
    print_diagnostics(error.diagnostics());
    return 1;
  }
}

}  // namespace troupe::cli
