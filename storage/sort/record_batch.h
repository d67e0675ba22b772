#pragma once

#include <absl/functional/function_ref.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "spillway/byte_buffer.h"
#include "spillway/endian.h"

namespace spillway {

// A key and a value after their sizes, as a sort keeps them in memory and on disk.
class FramedRecord {
 public:
  struct Sizes {
    std::uint32_t key;
    std::uint32_t value;
  };

  explicit FramedRecord(const char* frame) : frame_(frame), sizes_(load<Sizes>(frame)) {}

  std::string_view key() const { return {frame_ + sizeof sizes_, sizes_.key}; }
  std::string_view value() const { return {frame_ + sizeof sizes_ + sizes_.key, sizes_.value}; }
  std::string_view frame() const { return {frame_, sizeof sizes_ + sizes_.key + sizes_.value}; }

  // The start of the key, which decides most comparisons.
  std::uint64_t prefix() const {
    if (sizes_.key >= 8) return load_big_endian(key().data());
    std::array<char, 8> padded{};
    key().copy(padded.data(), padded.size());
    return load_big_endian(padded.data());
  }

 private:
  const char* frame_;
  Sizes sizes_;
};

// False ends the visit.
using VisitRecord = absl::FunctionRef<bool(const FramedRecord&)>;

// Records that are sorted in memory.
class RecordBatch {
 public:
  void add(std::string_view key, std::string_view value);
  std::size_t bytes() const { return frames_.size() + items_.size() * sizeof(Item); }
  // By key, as unsigned bytes. Records with equal keys keep the order in which they came.
  void visit_sorted(VisitRecord visit);
  // Keeps its memory.
  void clear();

 private:
  struct Item {
    std::uint64_t prefix = 0;
    std::size_t offset = 0;
  };

  FramedRecord record_of(const Item& item) const {
    return FramedRecord(frames_.view().data() + item.offset);
  }

  ByteBuffer frames_;
  std::vector<Item> items_;
};

}  // namespace spillway
