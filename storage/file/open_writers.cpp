#include "storage/file/open_writers.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdint>

namespace spillway {
namespace {

// These refuse a lease for reasons of their own, with the same error.
bool is_on_network(int descriptor) {
  struct statfs system = {};
  if (::fstatfs(descriptor, &system) != 0) return true;
  const auto type = static_cast<std::uint32_t>(system.f_type);
  return type == NFS_SUPER_MAGIC || type == CIFS_SUPER_MAGIC || type == SMB2_SUPER_MAGIC;
}

}  // namespace

// A lease for reading is refused while there is a writer. One who comes during the lease is
// announced by a signal, which must be one that is ignored.
bool is_open_for_writing(const std::string& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) return false;
  const bool refused = !is_on_network(descriptor) && ::fcntl(descriptor, F_SETSIG, SIGURG) == 0 &&
                       ::fcntl(descriptor, F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
  ::close(descriptor);
  return refused;
}

}  // namespace spillway
