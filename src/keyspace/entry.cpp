#include "keyspace/entry.h"

#include <cstdlib>
#include <cstring>
#include <new>

#include "spillway/error.h"

namespace spillway {

Entry* Entry::create(std::string_view name, const Head* head, std::size_t value_size) {
  const bool long_name = name.size() >= kLongName;
  const std::size_t name_start = long_name ? 4 : 0;
  void* block =
      std::malloc(allocator::block_size(size_for(name_start + name.size(), head, value_size)));
  ensure(block != nullptr, "out of memory");
  auto* entry = new (block) Entry();
  entry->name_size_ = long_name ? kLongName : static_cast<std::uint8_t>(name.size());
  if (long_name) store(entry->body(), static_cast<std::uint32_t>(name.size()));
  name.copy(entry->body() + name_start, name.size());
  entry->rewrite(head, value_size);
  return entry;
}

void Entry::destroy(Entry* entry) { std::free(entry); }

void Entry::rewrite(const Head* head, std::size_t value_size) {
  value_size_ = static_cast<std::uint32_t>(value_size);
  if (head == nullptr) {
    flags_ = kNotLive;
    return;
  }
  flags_ =
      static_cast<std::uint8_t>(static_cast<std::uint8_t>(head->type) |
                                (head->expiry ? kExpires : 0) | (head->spliced ? kSpliced : 0) |
                                (head->chunked ? kChunked : 0) | (head->simple() ? 0 : kExtended));
  // The value moves first, since a new expiry takes the place of its first bytes.
  if (!head->bytes.empty() && head->bytes.data() != mutable_bytes()) {
    std::memmove(mutable_bytes(), head->bytes.data(), head->bytes.size());
  }
  if (head->expiry) store(body() + name_end(), *head->expiry);
  if (!head->simple()) {
    store(mutable_bytes() - sizeof(Extension),
          Extension{head->part_expiry.value_or(kNever), head->pages});
  }
}

}  // namespace spillway
