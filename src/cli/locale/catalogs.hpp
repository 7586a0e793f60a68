#pragma once

#include <filesystem>
#include <vector>

#include <troupe/translation.hpp>

namespace troupe::cli {

bool has_translations(const MessageCatalog& catalog);

/// Some tools drop a catalog's language. It is then that of the file's name; or else, if no translation has a plural,
/// the story's own.
void assume_language(MessageCatalog& catalog);

/// Adds the catalogs that the first falls back to, from beside its file: `fr.po` for `fr-CA.po`.
void add_fallbacks(std::vector<MessageCatalog>& catalogs);

}  // namespace troupe::cli
