#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

#include "values/chunked_bytes.h"
#include "values/filters/filter.h"

namespace spillway {

// Rows of counters. An item adds to one in each row, and its count is at most the least of those.
class CountMinSketch {
 public:
  static constexpr ValueType kType = ValueType::kCountMin;

  using Counter = std::uint32_t;
  // Where a counter stops.
  static constexpr Counter kCounterMax = std::numeric_limits<Counter>::max();

  // Stored.
  struct Header {
    bool valid() const { return sketch_fits(width, depth, sizeof(Counter)); }

    std::uint64_t width = 0;
    std::uint64_t depth = 0;
    // Of all increments.
    std::uint64_t total = 0;
  };
  struct Term {
    const CountMinSketch* sketch;
    std::int64_t weight;
  };

  explicit CountMinSketch(Body& body) : tree_(body, kFilterPages), header_(tree_.meta<Header>()) {}

  // `header` must be valid.
  void create(const Header& header);
  // Creates it as the weighted sum of one or more sketches of equal dimensions. False if a counter
  // would be out of range, and then it is fit only to be dropped.
  bool create_as_sum(std::span<const Term> terms);

  Counter count(std::string_view item) const;
  // Returns the new count.
  Counter add(std::string_view item, std::uint64_t increment);

  const Header& header() const { return header_; }
  ChunkedBytes array() const {
    return {
        tree_,
        {.size = header_.width * header_.depth * sizeof(Counter), .cell_bytes = sizeof(Counter)}};
  }

 private:
  Tree tree_;
  Header header_;
};

}  // namespace spillway
