// Preloaded into a server, it makes every sync fail while the server's folder has a file named `syncs-fail`.

#include <cerrno>
#include <unistd.h>

#include <sys/syscall.h>

namespace {

int sync_unless_failing(long call, int descriptor) {
  if (access("syncs-fail", F_OK) != 0) return static_cast<int>(syscall(call, descriptor));
  errno = EIO;
  return -1;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" int fsync(int descriptor) { return sync_unless_failing(SYS_fsync, descriptor); }
extern "C" int fdatasync(int descriptor) { return sync_unless_failing(SYS_fdatasync, descriptor); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
