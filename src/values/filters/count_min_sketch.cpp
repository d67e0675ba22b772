#include "values/filters/count_min_sketch.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "values/filters/sketch_cells.h"

namespace spillway {
namespace {

using Counter = CountMinSketch::Counter;
using Terms = std::span<const CountMinSketch::Term>;

// False if it overflows.
bool add_product(std::int64_t& sum, std::uint64_t count, std::int64_t weight) {
  std::int64_t product = 0;
  return !__builtin_mul_overflow(count, weight, &product) &&
         !__builtin_add_overflow(sum, product, &sum);
}

// Where the next counter is that may not be zero.
std::uint64_t next_stored(Terms terms, std::uint64_t offset) {
  std::uint64_t next = std::numeric_limits<std::uint64_t>::max();
  for (const auto& term : terms) next = std::min(next, term.sketch->array().next_stored(offset));
  return next;
}

// Fills `block` with the sums from `offset` on. False if one is out of range.
bool sum_block(Terms terms, std::uint64_t offset, std::string& block) {
  std::vector<std::int64_t> sums(block.size() / sizeof(Counter));
  for (const auto& [sketch, weight] : terms) {
    sketch->array().read(offset, block);
    for (std::size_t index = 0; index < sums.size(); ++index) {
      const auto counter = load<Counter>(&block[index * sizeof(Counter)]);
      if (!add_product(sums[index], counter, weight)) return false;
    }
  }
  for (std::size_t index = 0; index < sums.size(); ++index) {
    if (sums[index] < 0 || sums[index] > CountMinSketch::kCounterMax) return false;
    store(&block[index * sizeof(Counter)], static_cast<Counter>(sums[index]));
  }
  return true;
}

}  // namespace

void CountMinSketch::create(const Header& header) {
  header_ = header;
  tree_.set_meta(header_);
}

bool CountMinSketch::create_as_sum(std::span<const Term> terms) {
  constexpr std::uint64_t kBlockBytes = 16 * ChunkedBytes::kChunkBytesMax;
  std::int64_t total = 0;
  for (const auto& [sketch, weight] : terms) {
    if (!add_product(total, sketch->header_.total, weight)) return false;
  }
  if (total < 0) return false;
  const Header& model = terms.front().sketch->header_;
  create({model.width, model.depth, static_cast<std::uint64_t>(total)});

  ChunkedBytes sums = array();
  std::string block;
  for (std::uint64_t offset = next_stored(terms, 0); offset < sums.size();
       offset = next_stored(terms, offset + block.size())) {
    block.resize(std::min(kBlockBytes, sums.size() - offset));
    if (!sum_block(terms, offset, block)) return false;
    sums.write(offset, block);
  }
  return true;
}

CountMinSketch::Counter CountMinSketch::count(std::string_view item) const {
  Cells cells = sketch_cells<Counter>(array(), header_.width, header_.depth, item);
  Counter least = kCounterMax;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    least = std::min(least, load<Counter>(cells.read(row)));
  }
  return least;
}

CountMinSketch::Counter CountMinSketch::add(std::string_view item, std::uint64_t increment) {
  if (increment == 0) return count(item);
  Cells cells = sketch_cells<Counter>(array(), header_.width, header_.depth, item);
  Counter least = kCounterMax;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    char* const cell = cells.edit(row);
    const auto before = load<Counter>(cell);
    const auto after =
        static_cast<Counter>(before + std::min<std::uint64_t>(increment, kCounterMax - before));
    store(cell, after);
    least = std::min(least, after);
  }
  header_.total += increment;
  tree_.set_meta(header_);
  return least;
}

}  // namespace spillway
