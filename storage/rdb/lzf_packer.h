#pragma once

#include <optional>
#include <string_view>

#include "spillway/byte_buffer.h"

namespace spillway::rdb {

// Compresses a long string that comes in pieces. An RDB gives the packed size first, so the result
// must fit in memory: it gives up on a string that does not shrink to a few MiB.
class LzfPacker {
 public:
  // False once it has given up.
  bool add(std::string_view piece);
  // Nothing if it gave up.
  std::optional<std::string_view> finish();

 private:
  void pack_block();

  ByteBuffer block_;
  ByteBuffer packed_;
  bool gave_up_ = false;
};

}  // namespace spillway::rdb
