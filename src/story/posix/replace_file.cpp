#include <cerrno>
#include <fcntl.h>
#include <random>
#include <system_error>
#include <unistd.h>

#include <fmt/core.h>
#include <sys/stat.h>

#include <troupe/files.hpp>

namespace troupe {
namespace {

namespace fs = std::filesystem;

template <class T>
T or_throw_errno(T result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return result;
}

/// A new file beside the one that it is to replace. It is removed unless it does.
class Replacement {
public:
  Replacement(fs::path target, mode_t mode)
      : target_(std::move(target)),
        path_(target_.parent_path() / fmt::format(".troupe-{}-{:x}", ::getpid(), std::random_device()())),
        descriptor_(or_throw_errno(::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode))) {}
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement() {
    ::close(descriptor_);
    if (!installed_) ::unlink(path_.c_str());
  }

  void take_access_of(const struct stat& old) const {
    // Only root may give a file away, but any member of a group may give it to that group.
    [[maybe_unused]] const bool same_group =
        ::fchown(descriptor_, old.st_uid, old.st_gid) == 0 || ::fchown(descriptor_, ::geteuid(), old.st_gid) == 0;
    or_throw_errno(::fchmod(descriptor_, old.st_mode & static_cast<mode_t>(fs::perms::all)));
  }

  void install(std::string_view bytes) {
    while (!bytes.empty()) {
      const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
      if (written >= 0 || errno != EINTR) bytes.remove_prefix(static_cast<std::size_t>(or_throw_errno(written)));
    }
    or_throw_errno(::fsync(descriptor_));
    fs::rename(path_, target_);
    installed_ = true;
  }

private:
  fs::path target_;
  fs::path path_;
  int descriptor_;
  bool installed_ = false;
};

/// Puts a new name on the disk. Some folders cannot be opened or synced, and the file is replaced all the same.
void sync_folder(const fs::path& folder) {
  const int descriptor = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  ::fsync(descriptor);
  ::close(descriptor);
}

}  // namespace

void replace_file(const fs::path& path, std::string_view bytes, NewFile access) {
  try {
    struct stat old{};
    const bool exists = ::stat(path.c_str(), &old) == 0;
    // This refuses a circle of links too, so following them ends.
    if (!exists && errno != ENOENT) or_throw_errno(-1);
    if (exists && !S_ISREG(old.st_mode))
      throw Error(ErrorCode::Io, fmt::format("cannot write {}, which is not a regular file; name one", path.string()));
    fs::path target = fs::absolute(path);
    while (fs::is_symlink(target)) target = target.parent_path() / fs::read_symlink(target);

    Replacement file(target, exists || access == NewFile::Private ? 0600 : 0666);
    if (exists) file.take_access_of(old);
    file.install(bytes);
    sync_folder(target.parent_path());
  } catch (const std::system_error& error) {
    throw Error(ErrorCode::Io, fmt::format("cannot write {}: {}", path.string(), error.code().message()));
  }
}

}  // namespace troupe
