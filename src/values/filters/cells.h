#pragma once

#include <absl/container/inlined_vector.h>

#include <cstddef>
#include <cstdint>

#include "values/chunked_bytes.h"
#include "values/node.h"

namespace spillway {

// A few scattered cells of one array, such as the counters of an item. Their pages are read side by
// side, and each is looked for once, to be both read and changed. Any edit of the tree but its own
// spoils it, unless that only replaces the metadata.
class Cells {
 public:
  static constexpr std::size_t kUsualCount = 16;

  // Cell `index` is at `offset_of(index)`.
  template <typename OffsetOf>
  Cells(const ChunkedBytes& array, std::size_t count, OffsetOf offset_of) : array_(array) {
    for (std::size_t index = 0; index < count; ++index) {
      cells_.push_back({.address = array_.address_of(offset_of(index))});
    }
    if (array_.body().head().pages) read_ahead();
  }

  std::size_t size() const { return cells_.size(); }
  // The bytes of both last until anything else is done with any tree.
  const char* read(std::size_t index);
  char* edit(std::size_t index);

 private:
  static constexpr PageNumber kHead = 0;

  enum class State : std::uint8_t { kSought, kFound, kMissing };

  struct Cell {
    ChunkedBytes::Address address{};
    // As far as the search for its chunk has come.
    PageNumber page = kHead;
    // Where that chunk starts in the page.
    std::size_t start = 0;
    State state = State::kSought;
  };

  std::string_view bytes_of(PageNumber page) const;
  Node node_at(PageNumber page) const;
  void read_ahead();
  const Cell& locate(std::size_t index);

  ChunkedBytes array_;
  absl::InlinedVector<Cell, kUsualCount> cells_;
};

}  // namespace spillway
