#include "storage/rdb/rdb_writer.h"

#include <lzf.h>

#include <algorithm>
#include <limits>
#include <string>
#include <utility>

#include "spillway/endian.h"
#include "spillway/error.h"
#include "spillway/text.h"

namespace spillway {
namespace {

using rdb::Opcode;

constexpr std::size_t kBufferBytes = 512 * kKiB;

}  // namespace

RdbWriter::RdbWriter(std::unique_ptr<File> file, RdbStyle style)
    : file_(std::in_place, std::move(file)), style_(style) {
  buffer_.append(rdb::header_of(version_));
}

RdbWriter::RdbWriter(Sink sink, unsigned version, RdbStyle style)
    : sink_(std::move(sink)), style_(style), version_(version) {
  buffer_.append(rdb::header_of(version_));
}

RdbWriter::RdbWriter(Sink sink, RdbStyle style)
    : sink_(std::move(sink)), style_(style), is_payload_(true) {}

RdbWriter RdbWriter::for_payload(Sink sink, RdbStyle style) { return {std::move(sink), style}; }

void RdbWriter::put_aux(std::string_view name, std::string_view text) {
  put_opcode(Opcode::kAux);
  put_string(name);
  put_string(text);
}

void RdbWriter::put_library(std::string_view source) {
  put_opcode(Opcode::kLibrary);
  put_string(source);
}

void RdbWriter::select_database(std::uint32_t index, std::uint64_t keys,
                                std::uint64_t expiring_keys) {
  put_opcode(Opcode::kSelect);
  put_length(index);
  put_opcode(Opcode::kTableSizes);
  put_length(keys);
  put_length(expiring_keys);
}

void RdbWriter::begin_key(rdb::TypeByte type, std::string_view name, Expiry expiry,
                          unsigned version) {
  ensure(version <= version_ || file_ || is_payload_, "an RDB's header suits all its values");
  version_ = std::max(version_, version);
  if (expiry && !is_payload_) {
    put_opcode(Opcode::kExpiry);
    append_little_endian(buffer_, to_unix_ms(*expiry));
  }
  put_byte(static_cast<std::uint8_t>(type));
  if (!is_payload_) put_string(name);
}

void RdbWriter::finish() {
  if (is_payload_) {
    append_little_endian(buffer_, static_cast<std::uint16_t>(version_));
  } else {
    put_opcode(Opcode::kEnd);
  }
  flush();
  if (file_ && version_ != rdb::kCommonVersion) raise_version();
  append_little_endian(buffer_, checksum_);
  flush();
  if (file_) file_->sync();
}

void RdbWriter::put_byte(std::uint8_t byte) { append_little_endian(buffer_, byte); }

void RdbWriter::put_length(std::uint64_t length) {
  if (length < (1U << 6)) {
    append_big_endian(buffer_, length, 1);
  } else if (length < (1U << 14)) {
    append_big_endian(buffer_, length | (1U << 14), 2);
  } else if (length <= std::numeric_limits<std::uint32_t>::max()) {
    put_byte(rdb::kLength32);
    append_big_endian(buffer_, length, 4);
  } else {
    put_byte(rdb::kLength64);
    append_big_endian(buffer_, length, 8);
  }
}

void RdbWriter::put_string(std::string_view bytes) {
  if (put_as_integer(bytes) || (style_.compresses && put_compressed(bytes))) return;
  put_length(bytes.size());
  put_bytes(bytes);
}

void RdbWriter::put_packed_string(std::string_view packed, std::uint64_t size) {
  put_byte(rdb::kLzf);
  put_length(packed.size());
  put_length(size);
  put_bytes(packed);
}

void RdbWriter::put_bytes(std::string_view bytes) {
  if (buffer_.size() + bytes.size() > kBufferBytes) flush();
  bytes.size() > kBufferBytes ? write(bytes) : buffer_.append(bytes);
}

bool RdbWriter::put_as_integer(std::string_view bytes) {
  constexpr std::size_t kInt32DigitsMax = 11;
  if (bytes.empty() || bytes.size() > kInt32DigitsMax || bytes.front() > '9') return false;
  const std::optional<std::int64_t> number = parse_integer(bytes);
  if (!number || !std::in_range<std::int32_t>(*number)) return false;
  if (std::in_range<std::int8_t>(*number)) {
    put_byte(rdb::kInt8);
    put_little_endian(static_cast<std::int8_t>(*number));
  } else if (std::in_range<std::int16_t>(*number)) {
    put_byte(rdb::kInt16);
    put_little_endian(static_cast<std::int16_t>(*number));
  } else {
    put_byte(rdb::kInt32);
    put_little_endian(static_cast<std::int32_t>(*number));
  }
  return true;
}

bool RdbWriter::put_compressed(std::string_view bytes) {
  constexpr std::size_t kBytesMin = 21;
  constexpr unsigned kGainMin = 4;
  if (bytes.size() < kBytesMin || bytes.size() > kMiB) return false;
  const auto size = static_cast<unsigned>(bytes.size());
  char* const packed = compressed_.room(size).data();
  const unsigned packed_size = lzf_compress(bytes.data(), size, packed, size - kGainMin);
  if (packed_size == 0) return false;
  put_packed_string({packed, packed_size}, size);
  return true;
}

// The checksum is linear: that of the changed bits, followed by zeros, mends it.
void RdbWriter::raise_version() {
  const std::string header = rdb::header_of(version_);
  file_->overwrite(0, header);
  std::string bits = rdb::header_of(rdb::kCommonVersion);
  std::ranges::transform(bits, header, bits.begin(), std::bit_xor<char>());
  std::uint64_t change = rdb::extend_checksum(0, bits);
  const std::string zeros(kBufferBytes, '\0');
  for (std::uint64_t done = header.size(); done < flushed_bytes_; done += zeros.size()) {
    change = rdb::extend_checksum(change, std::string_view(zeros).substr(0, flushed_bytes_ - done));
  }
  checksum_ ^= change;
}

void RdbWriter::write(std::string_view bytes) {
  if (bytes.empty()) return;
  checksum_ = rdb::extend_checksum(checksum_, bytes);
  flushed_bytes_ += bytes.size();
  file_ ? file_->append(bytes) : sink_(bytes);
  after_write();
}

void RdbWriter::flush() {
  write(buffer_.view());
  buffer_.clear();
}

}  // namespace spillway
