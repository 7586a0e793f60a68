#include <troupe/files.hpp>
#include <troupe/save.hpp>

#include "story/files.hpp"

namespace troupe {

std::string read_save(const std::filesystem::path& path, const LoadLimits& limits) {
  return story::read_file(path, limits);
}

void write_save(const std::filesystem::path& path, const Save& save) {
  replace_file(path, save.json, NewFile::Private);
}

}  // namespace troupe
