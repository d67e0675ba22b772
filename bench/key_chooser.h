#pragma once

#include <cstdint>

#include "bench/random.h"
#include "bench/zipfian.h"

namespace spillway::bench {

enum class Distribution : std::uint8_t { kUniform, kZipfian, kSequential };

struct KeyOptions {
  Distribution distribution = Distribution::kUniform;
  std::uint64_t keys = 1'000'000;
  std::uint64_t fields = 100;
  // YCSB ranks this many items whatever the number of keys, and hashes each to a key.
  std::uint64_t zipfian_ranks = 10'000'000'000;
};

// Which of a run's threads this is.
struct Lane {
  std::uint32_t index = 0;
  std::uint32_t count = 1;

  // This thread's part of `total` things that are dealt out in turn.
  std::uint64_t share_of(std::uint64_t total) const {
    return total / count + (index < total % count ? 1 : 0);
  }
};

// Chooses the key and field numbers for one thread. In sequence, the threads together visit every
// key with field 0, then every key with field 1, and so on.
class KeyChooser {
 public:
  KeyChooser(const KeyOptions& options, Lane lane)
      : options_(options),
        zipfian_(options.zipfian_ranks),
        stride_(lane.count),
        next_position_(lane.index) {}

  std::uint64_t next_key(Random& random) {
    if (options_.distribution == Distribution::kUniform) return random.below(options_.keys);
    if (options_.distribution == Distribution::kZipfian) {
      return scale_below(scramble(zipfian_.rank(random.fraction()) + 1), options_.keys);
    }
    position_ = next_position_;
    next_position_ += stride_;
    return position_ % options_.keys;
  }

  // A field of the key that was chosen last.
  std::uint64_t field(Random& random) const {
    if (options_.distribution != Distribution::kSequential) return random.below(options_.fields);
    return position_ / options_.keys % options_.fields;
  }

 private:
  KeyOptions options_;
  Zipfian zipfian_;
  std::uint64_t stride_;
  std::uint64_t next_position_;
  std::uint64_t position_ = 0;
};

}  // namespace spillway::bench
