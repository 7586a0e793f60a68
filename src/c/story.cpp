#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

#include <troupe/story.hpp>

#include "c/arguments.hpp"

using namespace troupe;
using namespace troupe::c;

namespace {

std::string utf8_of(const std::filesystem::path& path) {
  const std::u8string text = path.generic_u8string();
  return {text.begin(), text.end()};
}

/// Reads and compiles as a `troupe_story_options` says.
class StoryReader {
public:
  explicit StoryReader(const troupe_story_options* given) : given_(struct_in(given, "options")) {
    options.count_all_visits = given_.count_all_visits != 0;
    if (given_.most_bytes != 0) options.limits.file_bytes = given_.most_bytes;
    if (given_.most_nesting != 0) options.limits.nesting = given_.most_nesting;
    if (given_.read_file != nullptr) options.resolver = [this](const auto& path) { return read_file(path); };
  }
  StoryReader(const StoryReader&) = delete;
  StoryReader& operator=(const StoryReader&) = delete;

  /// The story's own file, from the host.
  [[nodiscard]] std::string main_file(const std::filesystem::path& path) const {
    std::optional<std::string> bytes = read_file(path);
    if (!bytes) refuse(fmt::format("read_file has no '{}'; check the path", utf8_of(path)), TROUPE_IO);
    return std::move(*bytes);
  }

  /// Gives what `compile` does, and tells the host of the diagnostics if that fails.
  auto telling_errors(const auto& compile) const {
    try {
      return compile();
    } catch (const CompileError& error) {
      tell(error.diagnostics());
      throw;
    }
  }

  troupe_story* story_from(const auto& compile) const {
    const Story story = telling_errors(compile);
    tell(story.warnings());
    return view<troupe_story>(*new Story(story));
  }

  void tell(const std::vector<Diagnostic>& diagnostics) const {
    if (given_.on_diagnostic == nullptr) return;
    for (const Diagnostic& found : diagnostics) {
      const std::string text = to_string(found);
      const troupe_diagnostic told{.severity = static_cast<std::int32_t>(found.severity),
                                   .line = found.line,
                                   .column = found.column,
                                   .file = found.file.c_str(),
                                   .message = found.message.c_str(),
                                   .text = text.c_str()};
      given_.on_diagnostic(given_.user, &told);
    }
  }

  CompileOptions options;

private:
  [[nodiscard]] std::optional<std::string> read_file(const std::filesystem::path& path) const {
    Value bytes;
    call_back([&] { return given_.read_file(given_.user, utf8_of(path).c_str(), view<troupe_value>(bytes)); });
    if (bytes.is<Null>()) return std::nullopt;
    return std::move(bytes).as<std::string>();
  }

  troupe_story_options given_;
};

}  // namespace

troupe_code troupe_story_load(const char* path, const troupe_story_options* options, troupe_story** story) {
  return attempt(__func__, [&] {
    troupe_story*& made = cleared(story, "story");
    const std::filesystem::path file = path_in(path, "path");
    const StoryReader reader(options);
    made = reader.story_from([&] {
      if (!reader.options.resolver) return Story::load(file, reader.options);
      const std::string bytes = reader.main_file(file);
      return boost::iequals(utf8_of(file.extension()), ".ink") ? Story::from_source(bytes, file, reader.options)
                                                               : Story::from_json(bytes, reader.options.limits);
    });
  });
}

troupe_code troupe_story_from_source(const char* source, size_t size, const char* name,
                                     const troupe_story_options* options, troupe_story** story) {
  return attempt(__func__, [&] {
    troupe_story*& made = cleared(story, "story");
    const StoryReader reader(options);
    made = reader.story_from(
        [&] { return Story::from_source(text_in(source, size, "source"), path_in(name, "name"), reader.options); });
  });
}

troupe_code troupe_story_from_json(const char* json, size_t size, const troupe_story_options* options,
                                   troupe_story** story) {
  return attempt(__func__, [&] {
    troupe_story*& made = cleared(story, "story");
    const StoryReader reader(options);
    made = reader.story_from([&] { return Story::from_json(text_in(json, size, "json"), reader.options.limits); });
  });
}

void troupe_story_free(troupe_story* story) { delete native(story); }

troupe_code troupe_compile(const char* path, const troupe_story_options* options, troupe_value* json) {
  return attempt(__func__, [&] {
    Value& text = need(json, "json");
    const std::filesystem::path file = path_in(path, "path");
    const StoryReader reader(options);
    CompiledJson compiled = reader.telling_errors([&] {
      return reader.options.resolver ? compile_text(reader.main_file(file), file, reader.options)
                                     : compile_file(file, reader.options);
    });
    reader.tell(compiled.warnings);
    text = std::move(compiled.json);
  });
}

troupe_code troupe_story_variables(const troupe_story* story, troupe_value* names) {
  return attempt(__func__, [&] { need(names, "names") = array_of(need(story, "story").variables()); });
}

troupe_code troupe_story_knots(const troupe_story* story, troupe_value* names) {
  return attempt(__func__, [&] { need(names, "names") = array_of(need(story, "story").knots()); });
}

troupe_code troupe_story_externals(const troupe_story* story, troupe_value* names) {
  return attempt(__func__, [&] { need(names, "names") = array_of(need(story, "story").externals()); });
}

troupe_code troupe_story_tags(const troupe_story* story, const char* knot, troupe_value* tags) {
  return attempt(__func__, [&] {
    const Story& loaded = need(story, "story");
    need(tags, "tags") = array_of(knot != nullptr ? loaded.knot_tags(knot) : loaded.global_tags());
  });
}
