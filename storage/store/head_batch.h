#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "spillway/byte_buffer.h"
#include "storage/store/cursors.h"

namespace spillway {

// Copies of the heads that a cursor passes, for one thread to read and another to use.
class HeadBatch {
 public:
  struct Item {
    std::string_view name;
    Head head;
  };

  // Takes the next heads in place of its own, until it has this many bytes of them or items.
  void read(HeadCursor& cursor, std::size_t bytes_max, std::size_t items_max);
  const std::vector<Item>& items() const { return items_; }

 private:
  struct Sizes {
    std::size_t name;
    std::size_t value;
  };

  std::vector<Item> items_;
  std::vector<Sizes> sizes_;
  ByteBuffer bytes_;
};

}  // namespace spillway
