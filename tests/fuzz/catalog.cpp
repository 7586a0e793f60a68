// Translation files. The first byte picks a format for the rest; or an entry, of which the rest is the translation.

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include <fmt/core.h>

#include <troupe/translation.hpp>

#include "support.hpp"

namespace {

using namespace troupe;

void require(bool holds, std::string_view promise) {
  if (holds) return;
  fmt::print(stderr, "It is not so that {}.\n", promise);
  std::abort();
}

const Story& toll() {
  static const Story story = Story::load(fuzz::translated_example() / "toll.ink");
  return story;
}

MessageCatalog with_translation(std::size_t entry, std::string_view text) {
  static const MessageCatalog russian = MessageCatalog::load(fuzz::translated_example() / "ru.csv");
  MessageCatalog catalog = russian;
  catalog.entries[entry % catalog.entries.size()].translation = text;
  return catalog;
}

void check_rewriting(const MessageCatalog& catalog, const char* name) {
  const auto text = fuzz::unless_refused([&] { return catalog.to_text(name); });
  if (!text) return;
  const auto work = [](const CatalogEntry& entry) { return std::tie(entry.id, entry.translation); };
  require(std::ranges::is_permutation(MessageCatalog::parse(*text, name).entries, catalog.entries, {}, work, work),
          "a file that is written again keeps its translations");
}

void check_play(const Story& story, const std::string& language, std::size_t draw) {
  DirectFlow plain = fuzz::world_for(toll()).spawn();
  DirectFlow worded = fuzz::world_for(story).spawn({.language = language});
  for (std::size_t steps = 0; steps < 8 && fuzz::step(plain, draw + steps); ++steps) {
    fuzz::step(worded, draw + steps);
    const Turn expected = plain.last_turn();
    const Turn turn = worded.last_turn();
    require(turn.status == expected.status && turn.choices.size() == expected.choices.size() &&
                worded.variables() == plain.variables(),
            "a translation leaves the story's logic alone");
  }
}

}  // namespace

/// libgettextpo's reader never frees the names of files.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" const char* __lsan_default_suppressions() { return "leak:libgettextpo"; }

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  use_po_catalogs();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  const std::string_view text = fuzz::as_text(data + 1, size - 1);
  const char* const name = *data < fuzz::catalog_names.size() ? fuzz::catalog_names[*data] : nullptr;
  auto catalog = name != nullptr ? fuzz::unless_refused([&] { return MessageCatalog::parse(text, name); })
                                 : with_translation(*data, text);
  if (!catalog) return 0;
  if (name != nullptr) check_rewriting(*catalog, name);
  fuzz::unless_refused([&] { return check_catalog(toll(), {&*catalog, 1}); });
  if (const auto story = fuzz::unless_refused([&] { return translated(toll(), *catalog); })) {
    check_play(*story, catalog->language, size);
    (void)recording_script(toll(), {&*catalog, 1}).to_csv("Keeper");
  }
  fuzz::unless_refused([&] { return update_catalog(*catalog, toll()); });
  return 0;
}
