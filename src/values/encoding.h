#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace spillway {

// The form that Redis would give a collection, which decides the order of its elements. It is the
// first byte of every collection's metadata, and says nothing of whether the tree has pages.
enum class Encoding : std::uint8_t {
  kListpack,
  kListpackEx,
  kIntset,
  kQuicklist,
  kHashtable,
  kSkiplist,
  kStream,
};

constexpr std::string_view encoding_name(Encoding encoding) {
  constexpr std::array<std::string_view, 7> kNames = {
      "listpack", "listpackex", "intset", "quicklist", "hashtable", "skiplist", "stream"};
  return kNames[static_cast<std::size_t>(encoding)];
}

}  // namespace spillway
