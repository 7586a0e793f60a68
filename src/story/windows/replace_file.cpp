#include <algorithm>
#include <chrono>
#include <memory>
#include <random>
#include <string>
#include <system_error>
#include <thread>
#include <vector>
#include <windows.h>

#include <boost/nowide/convert.hpp>
#include <fmt/core.h>

#include <troupe/files.hpp>

namespace troupe {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(HANDLE file) const { CloseHandle(file); }
};
using OpenFile = std::unique_ptr<void, CloseFile>;

[[noreturn]] void throw_last_error() {
  throw std::system_error(static_cast<int>(GetLastError()), std::system_category());
}

/// The system's words for an error. `error_code::message` would give them in the ANSI code page, and not as UTF-8.
std::string reason_for(const std::error_code& error) {
  if (error.category() != std::system_category()) return error.message();
  std::wstring text(1024, L'\0');
  text.resize(FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr,
                             static_cast<DWORD>(error.value()), 0, text.data(), static_cast<DWORD>(text.size()),
                             nullptr));
  return boost::nowide::narrow(text.substr(0, text.find_last_not_of(L".\r\n") + 1));
}

/// The file that a path leads to, and who may use it.
struct Target {
  fs::path path;
  std::vector<char> access;  ///< A security descriptor; or empty, to take the folder's.
};

Target find_target(const fs::path& path) {
  const HANDLE opened = CreateFileW(path.c_str(), 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                                    OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr);
  if (opened == INVALID_HANDLE_VALUE) {
    if (GetLastError() != ERROR_FILE_NOT_FOUND) throw_last_error();
    return {fs::absolute(path), {}};
  }
  const OpenFile file(opened);
  if (GetFileType(opened) != FILE_TYPE_DISK || fs::is_directory(path))
    throw Error(ErrorCode::Io, fmt::format("cannot write {}, which is not a regular file; name one", path.string()));

  // Some drives cannot name an open file, and some have no access lists. Those have no links to follow either.
  std::wstring name(GetFinalPathNameByHandleW(opened, nullptr, 0, 0), L'\0');
  name.resize(GetFinalPathNameByHandleW(opened, name.data(), static_cast<DWORD>(name.size()), 0));
  Target target{name.empty() ? fs::absolute(path) : fs::path(name), {}};
  DWORD size = 0;
  GetFileSecurityW(target.path.c_str(), DACL_SECURITY_INFORMATION, nullptr, 0, &size);
  target.access.resize(size);
  if (!GetFileSecurityW(target.path.c_str(), DACL_SECURITY_INFORMATION, target.access.data(), size, &size))
    target.access.clear();
  return target;
}

/// A new file beside the one that it is to replace. It is removed unless it does.
class Replacement {
public:
  explicit Replacement(Target target)
      : target_(std::move(target.path)),
        path_(fs::path(target_).replace_filename(
            fmt::format(".troupe-{}-{:x}", GetCurrentProcessId(), std::random_device()()))) {
    SECURITY_ATTRIBUTES access{sizeof access, target.access.empty() ? nullptr : target.access.data(), FALSE};
    const HANDLE made =
        CreateFileW(path_.c_str(), GENERIC_WRITE, 0, &access, CREATE_NEW, FILE_ATTRIBUTE_NORMAL, nullptr);
    if (made == INVALID_HANDLE_VALUE) throw_last_error();
    file_.reset(made);
  }
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement() {
    file_.reset();
    if (!installed_) DeleteFileW(path_.c_str());
  }

  /// Returns false if the target stays locked.
  [[nodiscard]] bool install(std::string_view bytes) {
    constexpr std::size_t most_at_once = 1 << 24;
    for (DWORD written = 0; !bytes.empty(); bytes.remove_prefix(written)) {
      const auto size = static_cast<DWORD>(std::min(bytes.size(), most_at_once));
      if (!WriteFile(file_.get(), bytes.data(), size, &written, nullptr)) throw_last_error();
    }
    if (!FlushFileBuffers(file_.get())) throw_last_error();
    file_.reset();
    installed_ = rename();
    return installed_;
  }

private:
  /// Windows renames no file that is open, and virus scanners and indexers open each new one for a moment.
  [[nodiscard]] bool rename() const {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1);
    while (!MoveFileExW(path_.c_str(), target_.c_str(), MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH)) {
      if (GetLastError() != ERROR_SHARING_VIOLATION && GetLastError() != ERROR_ACCESS_DENIED) throw_last_error();
      if (std::chrono::steady_clock::now() > deadline) return false;
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return true;
  }

  fs::path target_;
  fs::path path_;
  OpenFile file_;
  bool installed_ = false;
};

}  // namespace

void replace_file(const fs::path& path, std::string_view bytes, NewFile) {
  try {
    if (Replacement(find_target(path)).install(bytes)) return;
    throw Error(
        ErrorCode::Io,
        fmt::format("cannot write {}, which is read-only or open in another program; free it, or name another file",
                    path.string()));
  } catch (const std::system_error& error) {
    throw Error(ErrorCode::Io, fmt::format("cannot write {}: {}", path.string(), reason_for(error.code())));
  }
}

}  // namespace troupe
