#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "values/encoding.h"
#include "values/tree.h"

namespace spillway {

// A value of list-max-listpack-size: a number of elements, or -1 to -5 for 4 to 64 KiB.
struct ListpackLimit {
  int setting = -2;
};

// Follows one edit of a list, to tell whether Redis would then call it a listpack or a quicklist.
//
// That depends on the bytes that a listpack would take. They are measured once a list comes near
// the limit and then kept up to date in its metadata, so a short list has no metadata at all.
class ListEncoding {
 public:
  ListEncoding(Tree& tree, ListpackLimit limit);

  // Before the tree takes these elements. It makes no edit.
  void note_arrival(std::span<const std::string_view> elements);
  void note_removal(std::string_view element, std::uint64_t copies = 1);
  // Before the tree loses these elements. It makes no edit.
  void note_removal(std::uint64_t first, std::uint64_t count);

  // One of these ends the edit.
  void save();
  void save_after_removal();

 private:
  struct Meta {
    Encoding encoding;
    std::array<char, sizeof(std::uint32_t)> listpack_bytes;

    bool operator==(const Meta&) const = default;
  };

  bool counts_elements() const { return limit_.setting >= 0; }
  std::uint64_t elements_max() const;
  std::uint64_t bytes_max() const;
  bool has_room_for(std::span<const std::string_view> elements);
  bool fits_listpack_again();
  void measure();

  Tree& tree_;
  const ListpackLimit limit_;
  const Meta saved_;
  Encoding encoding_;
  // 0 if unknown. That of a quicklist may be too low.
  std::uint64_t listpack_bytes_;
};

}  // namespace spillway
