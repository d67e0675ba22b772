#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "spillway/error.h"

namespace spillway {

// An RDB file or a DUMP payload is damaged, cut short, or holds what cannot be loaded.
class RdbError : public StorageError {
 public:
  RdbError(std::string_view source, std::uint64_t offset, std::string_view reason)
      : StorageError(std::string(source) + ", offset " + std::to_string(offset) + ": " +
                     std::string(reason)),
        offset_(offset),
        reason_(std::string(reason)) {}

  // From the start of the file.
  std::uint64_t offset() const { return offset_; }
  // Without the file's name and the offset.
  std::string_view reason() const { return reason_.what(); }

 private:
  std::uint64_t offset_;
  // Unlike a string, it can be copied without throwing.
  std::runtime_error reason_;
};

}  // namespace spillway
