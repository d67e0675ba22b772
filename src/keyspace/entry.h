#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "keyspace/allocator.h"
#include "keyspace/usage.h"
#include "spillway/endian.h"
#include "spillway/value.h"

namespace spillway {

// How an entry relates to the store. Generations of changes take turns at being even and odd, so
// sealing one touches no entry.
enum class Standing : std::uint8_t {
  kClean,
  kEvenGeneration,
  kOddGeneration,
  // Sealed, and since replaced in the table by a newer copy.
  kReplaced,
};

// A resident key or page in one allocation: this header, the name, the expiry if it has one, the
// rest of a head that is not simple, and the value. One that is not live says that there is none.
//
// While it is sealed the checkpointer reads its name and head, so only the public fields may
// change.
class Entry {
 public:
  // `head` is null for one that is not live. Its bytes are the start of a value of `value_size`.
  static Entry* create(std::string_view name, const Head* head, std::size_t value_size);
  static void destroy(Entry* entry);

  bool fits(const Head* head, std::size_t value_size) const {
    const std::size_t wanted = size_for(name_end(), head, value_size);
    return wanted == size() || allocator::block_size(wanted) == block_size();
  }
  // What it `fits`. The head may view this entry.
  void rewrite(const Head* head, std::size_t value_size);
  // Changes the size of the value alone, if that needs no other block.
  bool resize(std::size_t value_size) {
    if (allocator::block_size(size() - value_size_ + value_size) != block_size()) return false;
    value_size_ = static_cast<std::uint32_t>(value_size);
    return true;
  }

  std::string_view name() const {
    if (name_size_ == kLongName) [[unlikely]] {
      return {body() + 4, load<std::uint32_t>(body())};
    }
    return {body(), name_size_};
  }
  bool live() const { return flags_ != kNotLive; }
  ValueType type() const { return static_cast<ValueType>(flags_ & kTypeMask); }
  bool expires() const { return (flags_ & kExpires) != 0; }
  Expiry expiry() const {
    if (!expires()) return std::nullopt;
    return load<UnixMillis>(body() + name_end());
  }
  std::string_view bytes() const { return {body() + value_start(), value_size_}; }
  char* mutable_bytes() { return body() + value_start(); }
  bool simple() const { return (flags_ & kExtended) == 0; }
  bool chunked() const { return (flags_ & kChunked) != 0; }
  Expiry due() const { return simple() ? expiry() : head().due(); }
  Head head() const {
    Head head{.type = type(),
              .spliced = (flags_ & kSpliced) != 0,
              .chunked = chunked(),
              .expiry = expiry(),
              .bytes = bytes()};
    if (simple()) return head;
    const auto extension = load<Extension>(body() + value_start() - sizeof(Extension));
    if (extension.part_expiry != kNever) head.part_expiry = extension.part_expiry;
    head.pages = extension.pages;
    return head;
  }
  std::size_t block_size() const { return allocator::block_size(size()); }

  Usage usage;
  // Unless it is clean: its place among its generation's changes.
  std::uint32_t change : 30 = 0;
  Standing standing : 2 = Standing::kClean;
  // Unless it is clean: the low bits of the commit that last changed it.
  std::uint16_t commit = 0;

 private:
  static constexpr std::uint8_t kLongName = 255;
  static constexpr std::uint8_t kTypeMask = 0x0f;
  static constexpr std::uint8_t kNotLive = kTypeMask;
  static constexpr std::uint8_t kChunked = 0x10;
  static constexpr std::uint8_t kExpires = 0x20;
  static constexpr std::uint8_t kSpliced = 0x40;
  static constexpr std::uint8_t kExtended = 0x80;
  static constexpr UnixMillis kNever = UnixMillis::max();

  struct Extension {
    UnixMillis part_expiry;
    PageSet pages;
  };

  Entry() = default;

  static std::size_t size_for(std::size_t name_end, const Head* head, std::size_t value_size) {
    if (head == nullptr) return sizeof(Entry) + name_end;
    return sizeof(Entry) + name_end + (head->expiry ? 8 : 0) +
           (head->simple() ? 0 : sizeof(Extension)) + value_size;
  }
  std::size_t size() const { return sizeof(Entry) + value_start() + value_size_; }
  const char* body() const { return reinterpret_cast<const char*>(this + 1); }
  char* body() { return reinterpret_cast<char*>(this + 1); }
  std::size_t name_end() const {
    return name_size_ == kLongName ? std::size_t{4} + load<std::uint32_t>(body()) : name_size_;
  }
  std::size_t value_start() const {
    return name_end() + (expires() ? 8 : 0) + (simple() ? 0 : sizeof(Extension));
  }

  // Or kLongName, and then the size precedes the name.
  std::uint8_t name_size_ = 0;
  std::uint8_t flags_ = kNotLive;
  std::uint32_t value_size_ = 0;
};

static_assert(sizeof(Entry) == 16);

}  // namespace spillway
