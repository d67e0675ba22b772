#include "storage/file/file_appender.h"

#include "spillway/byte_buffer.h"

namespace spillway {

void FileAppender::append(std::string_view bytes) {
  constexpr std::uint64_t kStepBytes = 2 * kMiB;
  file_->write(size_, bytes);
  size_ += bytes.size();
  const std::uint64_t whole_steps = size_ - size_ % kStepBytes;
  if (whole_steps > written_back_) {
    file_->write_back(written_back_, whole_steps - written_back_);
    written_back_ = whole_steps;
  }
}

}  // namespace spillway
