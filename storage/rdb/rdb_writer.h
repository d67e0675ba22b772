#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "spillway/byte_buffer.h"
#include "spillway/clock.h"
#include "storage/file/file_appender.h"

namespace spillway {

// Streams an RDB file. Its version is 10, which Redis 7.0 and later and Valkey all load, unless a
// value needs a later one. Failures throw StorageError.
class RdbWriter {
 public:
  static constexpr std::uint64_t kEmptyFileBytes = 18;
  static constexpr unsigned kOldestVersion = 10;

  explicit RdbWriter(std::unique_ptr<File> file);

  // The counts only size the loader's tables.
  void select_database(std::uint32_t index, std::uint64_t keys, std::uint64_t expiring_keys);
  // The value follows, in the pieces below. `version` is the first that has this type.
  void begin_key(std::uint8_t type, std::string_view name, Expiry expiry,
                 unsigned version = kOldestVersion);
  void put_length(std::uint64_t length);
  void put_string(std::string_view bytes) {
    put_length(bytes.size());
    put_bytes(bytes);
  }
  void put_bytes(std::string_view bytes);
  // Such as a time or a score.
  template <typename Number>
  void put_little_endian(Number number) {
    put_bytes({reinterpret_cast<const char*>(&number), sizeof number});
  }

  // Ends the file and syncs it.
  void finish();

 private:
  void put_byte(std::uint8_t byte);
  void raise_version();
  void write(std::string_view bytes);
  void flush();

  FileAppender file_;
  ByteBuffer buffer_;
  std::uint64_t checksum_ = 0;
  unsigned version_ = kOldestVersion;
};

}  // namespace spillway
