#include "storage/rdb/rdb_writer.h"

#include <fmt/core.h>
#include <isa-l/crc64.h>

#include <algorithm>
#include <functional>
#include <limits>
#include <string>
#include <utility>

#include "spillway/endian.h"

namespace spillway {
namespace {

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

std::string header_of(unsigned version) { return fmt::format("REDIS{:04}", version); }

}  // namespace

RdbWriter::RdbWriter(std::unique_ptr<File> file) : file_(std::move(file)) {
  buffer_.append(header_of(kOldestVersion));
}

void RdbWriter::select_database(std::uint32_t index, std::uint64_t keys,
                                std::uint64_t expiring_keys) {
  put_byte(kOpcodeSelect);
  put_length(index);
  put_byte(kOpcodeTableSizes);
  put_length(keys);
  put_length(expiring_keys);
}

void RdbWriter::begin_key(std::uint8_t type, std::string_view name, Expiry expiry,
                          unsigned version) {
  version_ = std::max(version_, version);
  if (expiry) {
    put_byte(kOpcodeExpiry);
    append_little_endian(buffer_, to_unix_ms(*expiry));
  }
  put_byte(type);
  put_string(name);
}

void RdbWriter::finish() {
  put_byte(kOpcodeEnd);
  flush();
  if (version_ != kOldestVersion) raise_version();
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

void RdbWriter::put_bytes(std::string_view bytes) {
  if (buffer_.size() + bytes.size() > kBufferBytes) flush();
  bytes.size() > kBufferBytes ? write(bytes) : buffer_.append(bytes);
}

// The checksum is linear: that of the changed bits, followed by zeros, mends it.
void RdbWriter::raise_version() {
  const std::string header = header_of(version_);
  file_.overwrite(0, header);
  std::string bits = header_of(kOldestVersion);
  std::ranges::transform(bits, header, bits.begin(), std::bit_xor<char>());
  std::uint64_t change = extend_crc64(0, bits);
  const std::string zeros(kBufferBytes, '\0');
  for (std::uint64_t done = header.size(); done < file_.size(); done += zeros.size()) {
    change = extend_crc64(change, std::string_view(zeros).substr(0, file_.size() - done));
  }
  checksum_ ^= change;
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
