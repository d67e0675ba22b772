#pragma once

#include <cstdint>
#include <string_view>

#include "keyspace/sorter.h"
#include "values/zset/sorted_set.h"

namespace spillway {

// Makes a sorted set of any size from members in any order, in bounded memory, and in the encoding
// that Redis gives the result of a STORE command. Only `store_in` is an edit.
class SortedSetBuilder {
 public:
  SortedSetBuilder(Unit& unit, SortedSet::Limits limits);

  // No member may come twice.
  void add(std::string_view member, double score);
  std::uint64_t size() const { return by_score_.size(); }
  // Replaces whatever `key` holds, and its expiry, or deletes it if there are no members. Call it
  // once, after the last `add`.
  void store_in(const Key& key);

 private:
  Unit& unit_;
  SortedSet::Limits limits_;
  Sorter by_member_;
  Sorter by_score_;
  Encoding encoding_ = Encoding::kListpack;
};

}  // namespace spillway
