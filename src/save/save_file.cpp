#include <cerrno>
#include <cstdlib>
#include <fcntl.h>
#include <system_error>
#include <unistd.h>

#include <fmt/core.h>
#include <sys/stat.h>

#include <troupe/save.hpp>

#include "story/files.hpp"

namespace troupe {
namespace {

namespace fs = std::filesystem;

/// An open file, any failure of which throws a `std::system_error`.
class OpenFile {
public:
  explicit OpenFile(int descriptor) : descriptor_(checked(descriptor)) {}
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() { ::close(descriptor_); }

  void write(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
      if (written >= 0 || errno != EINTR) bytes.remove_prefix(static_cast<std::size_t>(checked(written)));
    }
  }

  void sync() const { checked(::fsync(descriptor_)); }

private:
  template <class T>
  static T checked(T result) {
    if (result < 0) throw std::system_error(errno, std::generic_category());
    return result;
  }

  int descriptor_;
};

void replace_file(const fs::path& path, std::string_view bytes) {
  std::string scratch = path.string() + ".XXXXXX";
  const OpenFile file(::mkostemp(scratch.data(), O_CLOEXEC));
  try {
    if (fs::exists(path)) fs::permissions(scratch, fs::status(path).permissions());
    file.write(bytes);
    file.sync();
    fs::rename(scratch, path);
  } catch (const std::system_error&) {
    ::unlink(scratch.c_str());
    throw;
  }
  // The new name is only safe once its folder is on the disk too.
  OpenFile(::open(path.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)).sync();
}

}  // namespace

std::string read_save(const fs::path& path, const LoadLimits& limits) { return story::read_file(path, limits); }

void write_save(const fs::path& path, const Save& save) {
  try {
    if (fs::exists(path) && !fs::is_regular_file(path))
      throw Error(ErrorCode::Io,
                  fmt::format("cannot save to {}, which is not a regular file; name one", path.string()));
    replace_file(fs::weakly_canonical(fs::absolute(path)), save.json);
  } catch (const std::system_error& error) {
    throw Error(ErrorCode::Io, fmt::format("cannot save to {}: {}", path.string(), error.code().message()));
  }
}

}  // namespace troupe
