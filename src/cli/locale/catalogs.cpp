#include "catalogs.hpp"

#include <algorithm>
#include <utility>

#include <boost/algorithm/string/find.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include <troupe/detail/utf8_path.hpp>

#include "../terminal.hpp"
#include "../translation.hpp"

namespace troupe::cli {
namespace {

/// That of `fr.po` or `story.pt_BR.po`, or nothing.
std::string language_in_name(const std::filesystem::path& file) try {
  const std::string stem = file.stem().string();
  const std::string tag = stem.substr(stem.rfind('.') + 1);
  // Many words have the three letters of some language.
  return std::min(tag.find_first_of("-_"), tag.size()) == 2 ? language_tag(tag) : "";
} catch (const Error&) {
  return "";
}

bool needs_plural_rules(const CatalogEntry& entry) {
  return entry.translation.find("plural") != std::string::npos ||
         entry.translation.find("selectordinal") != std::string::npos;
}

}  // namespace

bool has_translations(const MessageCatalog& catalog) {
  return !std::ranges::all_of(catalog.entries, &std::string::empty, &CatalogEntry::translation);
}

void assume_language(MessageCatalog& catalog) {
  if (!catalog.language.empty() || !has_translations(catalog)) return;
  catalog.language = language_in_name(detail::utf8_path(catalog.name));
  if (!catalog.language.empty() || std::ranges::any_of(catalog.entries, needs_plural_rules)) return;
  catalog.language = catalog.source_language;
  write_error(
      fmt::format("{}: warning: it names no language, so its numbers are written as in '{}'; run 'troupe strings' "
                  "on it with --language",
                  catalog.name, catalog.language));
}

void add_fallbacks(std::vector<MessageCatalog>& catalogs) {
  const std::string language = catalogs.front().language;
  const std::filesystem::path file = detail::utf8_path(catalogs.front().name);
  const std::string stem = file.stem().string();
  const std::string dashed = boost::replace_all_copy(stem, "_", "-");
  const auto tag = boost::ifind_last(dashed, language);
  if (tag.empty()) return;
  const auto start = static_cast<std::size_t>(tag.begin() - dashed.begin());
  for (std::size_t dash = language.rfind('-'); dash != std::string::npos; dash = language.rfind('-', dash - 1)) {
    const std::string parent = language.substr(0, dash);
    const std::filesystem::path beside =
        file.parent_path() /
        detail::utf8_path(std::string(stem).erase(start + dash, language.size() - dash) + file.extension().string());
    if (std::ranges::count(catalogs, parent, &MessageCatalog::language) > 0 || !std::filesystem::exists(beside))
      continue;
    if (MessageCatalog found = MessageCatalog::load(beside); found.language == parent)
      catalogs.push_back(std::move(found));
  }
}

StoryInLanguage with_locales(Story story, const std::vector<std::filesystem::path>& files) {
  if (files.empty()) return {std::move(story), ""};
  std::vector<MessageCatalog> catalogs;
  for (const std::filesystem::path& file : files) {
    assume_language(catalogs.emplace_back(MessageCatalog::load(file)));
    if (catalogs.back().language.starts_with(catalogs.front().language + '-'))
      std::swap(catalogs.front(), catalogs.back());
  }
  add_fallbacks(catalogs);
  return {translated(story, catalogs), catalogs.front().language};
}

}  // namespace troupe::cli
