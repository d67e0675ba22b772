#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "spillway/byte_buffer.h"
#include "spillway/clock.h"
#include "storage/file/file_appender.h"

namespace spillway {

// Streams an RDB file of version 10, which Redis 7.0 and later and Valkey all load.
// Failures throw StorageError.
class RdbWriter {
 public:
  static constexpr std::uint64_t kEmptyFileBytes = 18;

  explicit RdbWriter(std::unique_ptr<File> file);

  // The counts only size the loader's tables.
  void select_database(std::uint32_t index, std::uint64_t keys, std::uint64_t expiring_keys);
  void add_string(std::string_view name, Expiry expiry, std::string_view value);
  // Ends the file and syncs it.
  void finish();

 private:
  void put_byte(std::uint8_t byte);
  void put_length(std::uint64_t length);
  void put_string(std::string_view bytes);
  void write(std::string_view bytes);
  void flush();

  FileAppender file_;
  ByteBuffer buffer_;
  std::uint64_t checksum_ = 0;
};

}  // namespace spillway
