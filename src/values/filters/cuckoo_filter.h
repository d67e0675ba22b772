#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "spillway/byte_buffer.h"
#include "values/chunked_bytes.h"
#include "values/filters/filter.h"

namespace spillway {

// All that describes a cuckoo filter but its buckets. Stored.
struct CuckooHeader {
  static constexpr std::uint16_t kBucketSizeMax = 255;

  // Whether it makes sense, and is within the limits.
  bool valid() const;
  std::uint64_t buckets_in(std::size_t layer) const;
  std::uint64_t bytes() const;

  // In the first layer. A power of two.
  std::uint64_t buckets = 0;
  std::uint64_t items = 0;
  // Since it was last compacted.
  std::uint64_t deletions = 0;
  std::uint16_t layers = 1;
  std::uint16_t bucket_size = 0;
  std::uint16_t kicks_max = 0;
  // A power of two, or 0 if the filter does not grow.
  std::uint16_t expansion = 0;
};

// Keeps a one-byte fingerprint of each item in either of two buckets. When kicking others to their
// second buckets makes no room, a layer is added. No choice is left to chance.
class CuckooFilter {
 public:
  static constexpr ValueType kType = ValueType::kCuckoo;
  // Each layer slows every lookup.
  static constexpr std::size_t kGrownLayersMax = 1024;
  // A deletion compacts no filter that is larger, since that would change all of it at once.
  static constexpr std::uint64_t kSelfCompactingBytesMax = 16 * kMiB;

  explicit CuckooFilter(Body& body)
      : tree_(body, kFilterPages), header_(tree_.meta<CuckooHeader>()) {}

  // `header` must be valid.
  void create(const CuckooHeader& header);

  bool contains(std::string_view item) const;
  std::uint64_t count(std::string_view item) const;
  // Even if it is there already.
  Addition add(std::string_view item);
  // One occurrence, if there is any.
  bool remove(std::string_view item);
  // Moves fingerprints to older layers, and drops the newest ones if that empties them.
  void compact() { compact(/*thoroughly=*/true); }

  const CuckooHeader& header() const { return header_; }
  // The oldest is the first.
  std::size_t layers() const { return header_.layers; }
  ChunkedBytes array(std::size_t layer) const;

 private:
  // Enough to find both buckets, in any layer that has no more of them than `hash` has bits for.
  struct Mark {
    std::uint64_t hash;
    char fingerprint;
  };
  class Buckets;

  static Mark mark_of(std::string_view item);
  bool kick_into_newest(Mark mark);
  bool grow();
  void compact(bool thoroughly);
  bool drain(std::size_t layer);

  Tree tree_;
  CuckooHeader header_;
};

}  // namespace spillway
