#pragma once

#include <filesystem>
#include <vector>

#include <troupe/translation.hpp>

namespace troupe::cli {

/// Adds the catalogs that the first falls back to, from beside its file: `fr.po` for `fr-CA.po`.
void add_fallbacks(std::vector<MessageCatalog>& catalogs);

}  // namespace troupe::cli
