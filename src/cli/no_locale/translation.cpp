#include "../translation.hpp"

#include <utility>

namespace troupe::cli {
namespace {

[[noreturn]] void refuse_translation() {
  throw Error(ErrorCode::InvalidArgument,
              "this build of troupe has no translation; use one that is built with TROUPE_BUILD_LOCALE");
}

}  // namespace

int strings(const StringsCommand& /*command*/) { refuse_translation(); }

StoryInLanguage with_locales(Story story, const std::vector<std::filesystem::path>& files) {
  if (!files.empty()) refuse_translation();
  return {std::move(story), ""};
}

}  // namespace troupe::cli
