#include "catalogs.hpp"

#include <algorithm>
#include <utility>

#include <boost/algorithm/string/find.hpp>
#include <boost/algorithm/string/replace.hpp>

#include "../translation.hpp"

namespace troupe::cli {

void add_fallbacks(std::vector<MessageCatalog>& catalogs) {
  const std::string language = catalogs.front().language;
  const std::filesystem::path file = catalogs.front().name;
  const std::string stem = file.stem().string();
  const std::string dashed = boost::replace_all_copy(stem, "_", "-");
  const auto tag = boost::ifind_last(dashed, language);
  if (tag.empty()) return;
  const auto start = static_cast<std::size_t>(tag.begin() - dashed.begin());
  for (std::size_t dash = language.rfind('-'); dash != std::string::npos; dash = language.rfind('-', dash - 1)) {
    const std::string parent = language.substr(0, dash);
    const std::filesystem::path beside =
        file.parent_path() /
        (std::string(stem).erase(start + dash, language.size() - dash) + file.extension().string());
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
    catalogs.push_back(MessageCatalog::load(file));
    if (catalogs.back().language.starts_with(catalogs.front().language + '-'))
      std::swap(catalogs.front(), catalogs.back());
  }
  add_fallbacks(catalogs);
  return {translated(story, catalogs), catalogs.front().language};
}

}  // namespace troupe::cli
