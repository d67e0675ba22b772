#pragma once

#include <cstddef>
#include <vector>

#include "spillway/byte_buffer.h"
#include "values/tree.h"

namespace spillway {

// Appends many records to a tree, some pages' worth at a time, which is far quicker than one by
// one. The tree has them only after `finish`.
class TreeAppender {
 public:
  explicit TreeAppender(Body& body, PageSizes sizes = kSmallPages) : body_(body), sizes_(sizes) {}

  // Its key, if the tree is used by key, must be above all others.
  void append(const Record& record);
  void finish();

 private:
  struct Sizes {
    std::size_t key;
    std::size_t value;
  };

  Body& body_;
  const PageSizes sizes_;
  ByteBuffer bytes_;
  std::vector<Sizes> record_sizes_;
  std::size_t cost_ = 0;
};

}  // namespace spillway
