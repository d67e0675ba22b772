#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "spillway/byte_buffer.h"
#include "spillway/clock.h"
#include "storage/file/file_appender.h"
#include "storage/rdb/format.h"

namespace spillway {

// Who is to load it. Both load most data alike, but no one form of a field's expiry suits both.
enum class RdbTarget : std::uint8_t { kRedis, kValkey };

struct RdbStyle {
  RdbTarget target = RdbTarget::kRedis;
  // With LZF, the strings that gain by it.
  bool compresses = false;
  // Whether to go to version 11, which Redis 7.0 refuses, for the times at which a stream's
  // consumers were last active. Without it they load as the times last seen. Exports and DUMP do.
  bool keeps_active_times = false;
};

// Streams an RDB or a DUMP payload. Failures throw StorageError, or what the sink throws.
class RdbWriter {
 public:
  // Takes the bytes in order, about 512 KiB at a time.
  using Sink = std::function<void(std::string_view)>;

  static constexpr std::uint64_t kEmptyFileBytes = 18;

  // To an empty file. Its version is the oldest, from 10 on, that holds what is written.
  explicit RdbWriter(std::unique_ptr<File> file, RdbStyle style = {});
  // A sink cannot take the header back, so the version must be known, and hold all that follows.
  RdbWriter(Sink sink, unsigned version, RdbStyle style = {});
  // A payload takes one key, whose name and expiry it leaves out, or libraries.
  static RdbWriter for_payload(Sink sink, RdbStyle style = {});

  // Called whenever bytes have gone out, also in the middle of a value. It may throw.
  std::function<void()> after_write = [] {};

  const RdbStyle& style() const { return style_; }
  // Both so far.
  unsigned version() const { return version_; }
  std::uint64_t size() const { return flushed_bytes_ + buffer_.size(); }

  void put_aux(std::string_view name, std::string_view text);
  void put_library(std::string_view source);
  // The counts only size the loader's tables.
  void select_database(std::uint32_t index, std::uint64_t keys, std::uint64_t expiring_keys);
  // The value follows, in the pieces below. `version` is the first that has this type.
  void begin_key(rdb::TypeByte type, std::string_view name, Expiry expiry,
                 unsigned version = rdb::kCommonVersion);
  void put_length(std::uint64_t length);
  void put_string(std::string_view bytes);
  // What an LzfPacker made of `size` bytes.
  void put_packed_string(std::string_view packed, std::uint64_t size);
  void put_bytes(std::string_view bytes);
  // Such as a time or a score.
  template <typename Number>
  void put_little_endian(Number number) {
    put_bytes({reinterpret_cast<const char*>(&number), sizeof number});
  }

  // Ends it, and syncs a file.
  void finish();

 private:
  RdbWriter(Sink sink, RdbStyle style);

  void put_byte(std::uint8_t byte);
  void put_opcode(rdb::Opcode opcode) { put_byte(static_cast<std::uint8_t>(opcode)); }
  bool put_as_integer(std::string_view bytes);
  bool put_compressed(std::string_view bytes);
  void raise_version();
  void write(std::string_view bytes);
  void flush();

  // It has one of these two.
  std::optional<FileAppender> file_;
  Sink sink_;
  RdbStyle style_;
  bool is_payload_ = false;
  unsigned version_ = rdb::kCommonVersion;
  ByteBuffer buffer_;
  ByteBuffer compressed_;
  std::uint64_t flushed_bytes_ = 0;
  std::uint64_t checksum_ = 0;
};

}  // namespace spillway
