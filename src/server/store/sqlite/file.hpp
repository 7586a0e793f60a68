#pragma once

#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <unistd.h>
#include <utility>

#include <sys/file.h>

#include <troupe/error.hpp>

namespace troupe::server {

/// An open file. One that it creates is for its owner alone, since it will hold players' state.
class File {
public:
  File(std::filesystem::path path, int flags)
      : path_(std::move(path)), descriptor_(::open(path_.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR)) {
    check(descriptor_);
  }
  File(File&& other) noexcept : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}
  ~File() {
    if (descriptor_ >= 0) ::close(descriptor_);
  }

  void sync() const { check(::fsync(descriptor_)); }
  /// It is a `flock`, so it ends with the process and leaves SQLite's own locks be.
  [[nodiscard]] bool try_lock() const { return ::flock(descriptor_, LOCK_EX | LOCK_NB) == 0; }

private:
  void check(int status) const {
    if (status < 0) throw Error(ErrorCode::Io, path_.string() + ": " + std::strerror(errno));
  }

  std::filesystem::path path_;
  int descriptor_;
};

}  // namespace troupe::server
