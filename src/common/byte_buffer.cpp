#include "spillway/byte_buffer.h"

#include <algorithm>
#include <new>

namespace spillway {

void ByteBuffer::insert(std::size_t offset, std::string_view bytes) {
  room(bytes.size());
  std::copy_backward(begin_ + offset, end_, end_ + bytes.size());
  end_ += bytes.copy(begin_ + offset, bytes.size());
}

void ByteBuffer::grow(std::size_t bytes) {
  constexpr std::size_t kCapacityMin = 256;
  const std::size_t used = size();
  const auto consumed = static_cast<std::size_t>(begin_ - block_);
  if (consumed > 0) std::memmove(block_, begin_, used);
  begin_ = block_;
  end_ = block_ + used;
  // Sliding alone will do only if it won as much as it moved, which keeps the cost amortised.
  if (consumed >= used && capacity() - used >= bytes) return;

  const std::size_t wanted = std::max({used + bytes, capacity() + capacity() / 2, kCapacityMin});
  auto* block = static_cast<char*>(std::realloc(block_, wanted));
  if (block == nullptr) throw std::bad_alloc();
  block_ = begin_ = block;
  end_ = block + used;
  limit_ = block + wanted;
}

}  // namespace spillway
