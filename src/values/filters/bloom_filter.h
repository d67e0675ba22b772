#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "values/chunked_bytes.h"
#include "values/filters/filter.h"

namespace spillway {

// One array of bits. Stored.
struct BloomLayer {
  // For this many items at this rate of false positives. Nothing if it would be past the limits.
  static std::optional<BloomLayer> sized_for(double capacity, double error);

  std::uint64_t capacity = 0;
  std::uint64_t items = 0;
  std::uint64_t bits = 0;
  StoredDouble error;
  StoredDouble bits_per_item;
  std::uint64_t hashes = 0;
  // Unless this is 0, only 2 to this power of the bits are used, as in the oldest filters.
  std::uint32_t power = 0;
  // Set by the filter.
  std::uint32_t first_chunk = 0;
};

// A scalable Bloom filter: once its newest layer holds its capacity, a larger and stricter one is
// added, so that the layers' error rates sum to less than the one asked for.
class BloomFilter {
 public:
  static constexpr ValueType kType = ValueType::kBloom;
  static constexpr std::uint32_t kLayersMax = 2048;

  // RedisBloom's bits for its options.
  static constexpr std::uint32_t kExactSize = 1;
  static constexpr std::uint32_t kWideHash = 4;
  static constexpr std::uint32_t kNonScaling = 8;

  struct Parameters {
    double error;
    std::uint64_t capacity;
    // 0 if it is not to grow.
    std::uint32_t expansion;
  };

  explicit BloomFilter(Body& body) : tree_(body, kFilterPages), meta_(tree_.meta<Meta>()) {}

  // False, with no edit, if it would be past the limits.
  bool create(const Parameters& parameters);

  bool contains(std::string_view item) const;
  Addition add(std::string_view item);

  std::uint64_t items() const { return meta_.items; }
  std::uint32_t options() const { return meta_.options; }
  bool scales() const { return (meta_.options & kNonScaling) == 0; }
  std::uint32_t expansion() const { return meta_.expansion; }
  std::uint64_t bytes() const { return meta_.bytes; }
  // The oldest is the first.
  std::size_t layers() const { return meta_.layers; }
  BloomLayer layer(std::size_t index) const;
  ChunkedBytes array(std::size_t index) const { return array_of(layer(index)); }

  // To rebuild a filter: its options, and then each layer. False, with no edit, for what makes no
  // sense or is past the limits.
  bool set_options(std::uint64_t options, std::uint64_t expansion);
  bool add_layer(BloomLayer added);
  // To the count of the newest layer, and of the whole.
  void count_items(std::uint64_t count);

 private:
  struct Meta {
    std::uint64_t items = 0;
    std::uint64_t bytes = 0;
    std::uint64_t layers = 0;
    std::uint32_t options = 0;
    std::uint32_t expansion = 0;
    BloomLayer newest;
  };
  struct Hash {
    std::uint64_t start;
    std::uint64_t step;
  };
  class Probe;

  ChunkedBytes array_of(const BloomLayer& of) const {
    return {tree_, {.first_chunk = of.first_chunk, .size = of.bits / 8}};
  }
  Hash hash_of(std::string_view item) const;
  bool holds(const BloomLayer& in, Hash hash) const;
  bool older_layer_holds(Hash hash) const;

  Tree tree_;
  Meta meta_;
};

}  // namespace spillway
