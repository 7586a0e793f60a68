#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <unistd.h>

#include <boost/json/parse.hpp>
#include <sys/wait.h>

#include "story/files.hpp"
#include "vm/support.hpp"

namespace troupe::test {

/// Runs the command in a folder of its own.
class Shell {
public:
  struct Outcome {
    int status;
    std::string out;
    std::string err;
  };

  Shell() {
    std::filesystem::create_directories(folder_);
    write("inn.ink",
          "VAR paid = 0\n- (bar) Welcome. # warm\n+ [Pay]\n  ~ paid++\n  -> bar\n+ Leave. # door\n- -> END\n");
  }
  Shell(const Shell&) = delete;
  Shell& operator=(const Shell&) = delete;
  ~Shell() { std::filesystem::remove_all(folder_); }

  void write(std::string_view name, std::string_view text) const { std::ofstream(folder_ / name) << text; }
  [[nodiscard]] std::string read(std::string_view name) const { return story::read_file(folder_ / name, {}); }

  [[nodiscard]] Outcome run(std::string_view arguments, std::string_view input = "") const {
    write("in", input);
    return script(fmt::format("\"$TROUPE\" <in {}", arguments));
  }

  /// Runs shell commands, in which `$TROUPE` is the command.
  [[nodiscard]] Outcome script(std::string_view commands) const {
    const int result = std::system(
        fmt::format("cd '{}' && TROUPE='{}' && exec >out 2>err && {}", folder_.string(), command(), commands).c_str());
    return {WEXITSTATUS(result), read("out"), read("err")};
  }

  /// Another platform's command may have no actors.
  static std::string bench_command() {
    const char* has_actors = std::getenv("TROUPE_HAS_ACTORS");
    return has_actors != nullptr && std::string_view(has_actors) == "false" ? "bench --direct" : "bench";
  }

  [[nodiscard]] boost::json::object bench(std::string_view arguments) const {
    const Outcome outcome = run(fmt::format("{} --json {}", bench_command(), arguments));
    REQUIRE(outcome.status == 0);
    return boost::json::parse(outcome.out).as_object();
  }

private:
  /// tests/platforms/check names another platform's in the environment.
  static const char* command() {
    const char* named = std::getenv("TROUPE_OTHER_PLATFORM");
    return named != nullptr ? named : TROUPE_COMMAND;
  }

  std::filesystem::path folder_ = std::filesystem::temp_directory_path() / fmt::format("troupe-commands-{}", getpid());
};

}  // namespace troupe::test
