#pragma once

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <span>
#include <string_view>
#include <utility>

namespace spillway {

constexpr std::size_t kKiB = 1024;
constexpr std::size_t kMiB = 1024 * kKiB;
constexpr std::size_t kGiB = 1024 * kMiB;

// A queue of bytes in one block: written at the back, consumed from the front. Unlike a string it
// hands out uninitialised room. Views stay valid until the next call that asks for room.
class ByteBuffer {
 public:
  ByteBuffer() = default;
  ByteBuffer(ByteBuffer&& other) noexcept { swap(other); }
  ByteBuffer& operator=(ByteBuffer&& other) noexcept {
    ByteBuffer(std::move(other)).swap(*this);
    return *this;
  }
  ~ByteBuffer() { std::free(block_); }

  char* data() { return begin_; }
  std::string_view view() const { return {begin_, size()}; }
  std::size_t size() const { return static_cast<std::size_t>(end_ - begin_); }
  std::size_t capacity() const { return static_cast<std::size_t>(limit_ - block_); }
  bool empty() const { return begin_ == end_; }

  // All the room at the back, which is at least `bytes`. `extend` then keeps what was written.
  std::span<char> room(std::size_t bytes) {
    if (static_cast<std::size_t>(limit_ - end_) < bytes) [[unlikely]] {
      grow(bytes);
    }
    return {end_, limit_};
  }
  void extend(std::size_t bytes) { end_ += bytes; }
  void extend_to(char* end) { end_ = end; }

  void append(std::string_view bytes) {
    end_ += bytes.copy(room(bytes.size()).data(), bytes.size());
  }
  void insert(std::size_t offset, std::string_view bytes);

  void consume(std::size_t bytes) {
    begin_ += bytes;
    if (empty()) clear();
  }
  void truncate(std::size_t size) { end_ = begin_ + size; }
  void clear() { begin_ = end_ = block_; }

  void swap(ByteBuffer& other) noexcept {
    std::swap(block_, other.block_);
    std::swap(begin_, other.begin_);
    std::swap(end_, other.end_);
    std::swap(limit_, other.limit_);
  }

 private:
  void grow(std::size_t bytes);

  char* block_ = nullptr;
  char* begin_ = nullptr;
  char* end_ = nullptr;
  char* limit_ = nullptr;
};

}  // namespace spillway
