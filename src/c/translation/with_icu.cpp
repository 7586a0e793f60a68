// The one function of the C API that needs ICU, as troupe::c_locale has it.

#include <span>
#include <vector>

#include <troupe/translation.hpp>

#include "c/story_reader.hpp"

using namespace troupe;
using namespace troupe::c;

troupe_code troupe_story_translate(const troupe_story* story, const char* const* catalogs, size_t count,
                                   const troupe_story_options* options, troupe_story** translation) {
  return attempt(__func__, [&] {
    troupe_story*& made = cleared(translation, "translation");
    const Story& source = need(story, "story");
    const StoryReader reader(options);
    std::vector<MessageCatalog> read;
    if (count != 0) need(catalogs, "catalogs");
    for (const char* name : std::span(catalogs, count)) {
      const std::filesystem::path path = reader.path_in(name, "catalogs[]");
      read.push_back(reader.has_host_files() ? MessageCatalog::parse(reader.host_file(path), path)
                                             : MessageCatalog::load(path, reader.options.limits));
    }
    made = view<troupe_story>(*new Story(translated(source, read)));
  });
}
