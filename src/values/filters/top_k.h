#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "values/chunked_bytes.h"
#include "values/filters/filter.h"
#include "values/filters/leader_heap.h"

namespace spillway {

// The k most frequent items of a stream, by the HeavyKeeper algorithm: each bucket of a sketch
// counts one item, and others wear that count down, the less often the higher it is.
class TopK {
 public:
  static constexpr ValueType kType = ValueType::kTopK;
  static constexpr std::uint32_t kLeadersMax = 1U << 20;

  // Stored.
  struct Bucket {
    bool operator==(const Bucket&) const = default;

    std::uint32_t fingerprint;
    std::uint32_t count;
  };
  // Stored.
  struct Header {
    bool valid() const;

    std::uint64_t k = 0;
    std::uint64_t width = 8;
    std::uint64_t depth = 7;
    StoredDouble decay = 0.9;
    // With the item, it seeds the chances of an addition, so that replay takes the same. It wraps.
    std::uint32_t additions = 0;
    // The last that the heap was given.
    std::uint32_t serial = 0;
  };

  explicit TopK(Body& body) : tree_(body, kFilterPages), header_(tree_.meta<Header>()) {}

  // Creates it, if it has no value. `header` must be valid.
  void set_header(const Header& header);

  // Returns the item that it has pushed out of the leaders.
  std::optional<std::string> add(std::string_view item, std::uint32_t increment);
  bool leads(std::string_view item) const;
  std::uint32_t count(std::string_view item) const;

  const Header& header() const { return header_; }
  ChunkedBytes array() const {
    return {tree_,
            {.size = header_.width * header_.depth * sizeof(Bucket), .cell_bytes = sizeof(Bucket)}};
  }
  LeaderHeap heap() const {
    return {tree_, array().end_chunk(), static_cast<std::uint32_t>(header_.k)};
  }

 private:
  Tree tree_;
  Header header_;
};

}  // namespace spillway
