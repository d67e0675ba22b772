#include "storage/rdb/lzf_packer.h"

#include <lzf.h>

#include <cstddef>

namespace spillway::rdb {
namespace {

constexpr std::size_t kBlockBytes = 256 * kKiB;
// Enough for the longest bitmap, if it is sparse.
constexpr std::size_t kPackedBytesMax = 7 * kMiB;

}  // namespace

bool LzfPacker::add(std::string_view piece) {
  while (!piece.empty() && !gave_up_) {
    const std::string_view part = piece.substr(0, kBlockBytes - block_.size());
    block_.append(part);
    piece.remove_prefix(part.size());
    if (block_.size() == kBlockBytes) pack_block();
  }
  return !gave_up_;
}

std::optional<std::string_view> LzfPacker::finish() {
  if (!block_.empty() && !gave_up_) pack_block();
  return gave_up_ ? std::nullopt : std::optional(packed_.view());
}

// LZF has no header, so blocks that are packed apart can be joined.
void LzfPacker::pack_block() {
  // The last block may be too short to gain.
  constexpr std::size_t kSlackBytes = 64;
  const std::size_t room = block_.size() + kSlackBytes;
  const unsigned size = lzf_compress(block_.data(), static_cast<unsigned>(block_.size()),
                                     packed_.room(room).data(), static_cast<unsigned>(room));
  packed_.extend(size);
  block_.clear();
  gave_up_ = size == 0 || packed_.size() > kPackedBytesMax;
}

}  // namespace spillway::rdb
