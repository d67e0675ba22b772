#include "values/stream/records.h"

namespace spillway::streams {

std::uint64_t count_within(const Tree& tree, std::string_view prefix) {
  return tree.rank_of(key_after_all(prefix)) - tree.rank_of(prefix);
}

void erase_within(Tree& tree, std::string_view prefix) {
  const std::uint64_t first = tree.rank_of(prefix);
  tree.erase_range(first, tree.rank_of(key_after_all(prefix)) - first);
}

TreeKey key_after_all(std::string_view prefix) {
  const std::size_t last = prefix.find_last_not_of('\xff');
  TreeKey key = pack(prefix.substr(0, last));
  key.byte(static_cast<char>(prefix[last] + 1));
  return key;
}

}  // namespace spillway::streams
