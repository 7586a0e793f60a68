#include <troupe/story.hpp>

#include "c/story_reader.hpp"
#include "core/story_file.hpp"

using namespace troupe;
using namespace troupe::c;

troupe_code troupe_story_load(const char* path, const troupe_story_options* options, troupe_story** story) {
  return attempt(__func__, [&] {
    troupe_story*& made = cleared(story, "story");
    const StoryReader reader(options);
    const std::filesystem::path file = reader.path_in(path, "path");
    made = reader.story_from([&] {
      return reader.has_host_files() ? detail::story_of_file(reader.host_file(file), file, reader.options)
                                     : Story::load(file, reader.options);
    });
  });
}

troupe_code troupe_story_from_source(const char* source, size_t size, const char* name,
                                     const troupe_story_options* options, troupe_story** story) {
  return attempt(__func__, [&] {
    troupe_story*& made = cleared(story, "story");
    const StoryReader reader(options);
    made = reader.story_from([&] {
      return Story::from_source(document_in(source, size, "source"), reader.path_in(name, "name"), reader.options);
    });
  });
}

troupe_code troupe_story_from_json(const char* json, size_t size, const troupe_story_options* options,
                                   troupe_story** story) {
  return attempt(__func__, [&] {
    troupe_story*& made = cleared(story, "story");
    const StoryReader reader(options);
    made = reader.story_from([&] { return Story::from_json(document_in(json, size, "json"), reader.options.limits); });
  });
}

void troupe_story_free(troupe_story* story) { delete native(story); }

troupe_code troupe_compile(const char* path, const troupe_story_options* options, troupe_value* json) {
  return attempt(__func__, [&] {
    Value& text = need(json, "json");
    const StoryReader reader(options);
    const std::filesystem::path file = reader.path_in(path, "path");
    CompiledJson compiled = reader.telling_errors([&] {
      return reader.has_host_files() ? compile_text(reader.host_file(file), file, reader.options)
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

troupe_code troupe_story_languages(const troupe_story* story, troupe_value* tags) {
  return attempt(__func__, [&] { need(tags, "tags") = array_of(need(story, "story").languages()); });
}

troupe_code troupe_story_tags(const troupe_story* story, const char* knot, troupe_value* tags) {
  return attempt(__func__, [&] {
    const Story& loaded = need(story, "story");
    need(tags, "tags") = array_of(knot != nullptr ? loaded.knot_tags(knot) : loaded.global_tags());
  });
}
