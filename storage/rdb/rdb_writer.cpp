#include "storage/rdb/rdb_writer.h"

#include <isa-l/crc64.h>

#include <limits>
#include <utility>

#include "spillway/endian.h"

namespace spillway {
namespace {

constexpr std::uint8_t kTypeString = 0;
constexpr std::uint8_t kOpcodeTableSizes = 251;
constexpr std::uint8_t kOpcodeExpiry = 252;
constexpr std::uint8_t kOpcodeSelect = 254;
constexpr std::uint8_t kOpcodeEnd = 255;

constexpr std::size_t kBufferBytes = 512 * kKiB;

// ISA-L inverts the checksum on the way in and out, and Redis does not.
std::uint64_t extend_crc64(std::uint64_t checksum, std::string_view bytes) {
  return ~crc64_jones_refl(~checksum, reinterpret_cast<const unsigned char*>(bytes.data()),
                           bytes.size());
}

}  // namespace

RdbWriter::RdbWriter(std::unique_ptr<File> file) : file_(std::move(file)) {
  buffer_.append("REDIS0010");
}

void RdbWriter::select_database(std::uint32_t index, std::uint64_t keys,
                                std::uint64_t expiring_keys) {
  put_byte(kOpcodeSelect);
  put_length(index);
  put_byte(kOpcodeTableSizes);
  put_length(keys);
  put_length(expiring_keys);
}

void RdbWriter::add_string(std::string_view name, Expiry expiry, std::string_view value) {
  if (expiry) {
    put_byte(kOpcodeExpiry);
    append_little_endian(buffer_, to_unix_ms(*expiry));
  }
  put_byte(kTypeString);
  put_string(name);
  put_string(value);
}

void RdbWriter::finish() {
  put_byte(kOpcodeEnd);
  flush();
  append_little_endian(buffer_, checksum_);
  flush();
  file_.sync();
}

void RdbWriter::put_byte(std::uint8_t byte) { append_little_endian(buffer_, byte); }

void RdbWriter::put_length(std::uint64_t length) {
  if (length < (1U << 6)) {
    append_big_endian(buffer_, length, 1);
  } else if (length < (1U << 14)) {
    append_big_endian(buffer_, length | (1U << 14), 2);
  } else if (length <= std::numeric_limits<std::uint32_t>::max()) {
    put_byte(0x80);
    append_big_endian(buffer_, length, 4);
  } else {
    put_byte(0x81);
    append_big_endian(buffer_, length, 8);
  }
}

void RdbWriter::put_string(std::string_view bytes) {
  put_length(bytes.size());
  if (buffer_.size() + bytes.size() > kBufferBytes) flush();
  bytes.size() > kBufferBytes ? write(bytes) : buffer_.append(bytes);
}

void RdbWriter::write(std::string_view bytes) {
  checksum_ = extend_crc64(checksum_, bytes);
  file_.append(bytes);
}

void RdbWriter::flush() {
  write(buffer_.view());
  buffer_.clear();
}

}  // namespace spillway
