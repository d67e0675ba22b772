#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace spillway::bench {

// The one value of a given size that belongs to each key, the same in every run: the key's number,
// then random text in which each stretch appears twice, so that it compresses to about half.
class Values {
 public:
  explicit Values(std::size_t value_bytes);

  std::size_t value_bytes() const { return stamp_bytes_ + body_bytes_; }
  void put(char* out, std::uint64_t key) const;
  bool belongs_to(std::string_view value, std::uint64_t key) const;

 private:
  std::string_view body(std::uint64_t key) const;

  std::size_t stamp_bytes_;
  std::size_t body_bytes_;
  // A body starts at a piece of the pool. A piece's second half repeats its first.
  std::size_t piece_bytes_;
  std::size_t starts_;
  std::string pool_;
};

}  // namespace spillway::bench
