#pragma once

#include <cstdint>
#include <stdexcept>

#include "storage/store/cursors.h"

namespace spillway {

// What is wrong with one value. It does not name the key.
class ValueFault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct TreeSize {
  std::uint64_t pages = 0;
  std::uint64_t page_bytes = 0;
};

// Checks the form, order and counts of a value's tree, and that it reaches each of its object's
// pages once. It holds one page for each level. Throws ValueFault, or StorageError.
TreeSize check_tree(const Store& store, const Snapshot& snapshot, const Head& head);

}  // namespace spillway
