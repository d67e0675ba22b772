#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "keyspace/page_cache.h"
#include "values/node.h"
#include "values/tree_key.h"

namespace spillway {

// Loads into the processor's cache what looking up members of large collections will read. One
// lookup meets its cache misses in turn, but those of many overlap if all go down level by level.
// It changes nothing. For the executor alone.
class MemberPrefetcher {
 public:
  explicit MemberPrefetcher(PageCache& pages) : pages_(pages) {}

  // `key` is of any type, and must stay in place until `run`. A string's members are its bits.
  void add(const Entry& key, std::string_view member);
  void run();

 private:
  struct Descent {
    TreeKey key;
    // The node that it has reached, and the page of that.
    Node node;
    PageId page;
    Node::KeySpan span;
    std::uint64_t page_hash = 0;
    // Of the byte that is wanted in a chunk.
    std::size_t value_offset = 0;
  };

  void descend();

  PageCache& pages_;
  std::vector<Descent> descents_;
};

}  // namespace spillway
