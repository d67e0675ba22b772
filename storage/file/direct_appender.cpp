#include "storage/file/direct_appender.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace spillway {

DirectAppender::DirectAppender(const std::string& path)
    : descriptor_(::open(path.c_str(), O_WRONLY | O_DIRECT | O_DSYNC | O_CLOEXEC)) {}

DirectAppender::~DirectAppender() {
  if (usable()) ::close(descriptor_);
}

int DirectAppender::append(File& file, std::uint64_t offset, std::string_view bytes,
                           std::size_t zeros) {
  char* const start = blocks_->bytes.data();
  const std::size_t kept = offset % kBlockBytes;
  if (offset != end_ && file.read(offset - kept, {start, kept}) != kept) return EIO;
  const std::size_t used = kept + bytes.copy(start + kept, bytes.size());
  const std::size_t size = (used + zeros + kBlockBytes - 1) / kBlockBytes * kBlockBytes;
  std::fill(start + used, start + size, '\0');

  for (std::size_t done = 0; done < size;) {
    const ssize_t written = TEMP_FAILURE_RETRY(
        ::pwrite(descriptor_, start + done, size - done, static_cast<off_t>(offset - kept + done)));
    if (written < 0) return errno;
    done += static_cast<std::size_t>(written);
  }
  end_ = offset + bytes.size();
  std::memmove(start, start + used - used % kBlockBytes, used % kBlockBytes);
  return 0;
}

}  // namespace spillway
