#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "spillway/endian.h"
#include "spillway/text.h"

namespace spillway {

// Finds a value by a short name in any letter case, mostly with one multiplication and one
// comparison: every request pays for it. The names and the values must outlive it.
template <typename Value>
class NameIndex {
 public:
  NameIndex() : NameIndex(0) {}
  explicit NameIndex(std::size_t names_max)
      : slots_(std::bit_ceil(4 * names_max + 1)), mask_(slots_.size() - 1) {}

  // `name` is in lower case.
  void insert(std::string_view name, const Value& value) {
    Slot added = {.prefix = pack_prefix(name), .name = name, .value = &value};
    for (unsigned shift = 0; shift < 64; shift += 8) {
      const auto byte = static_cast<char>(added.prefix >> shift);
      if (byte >= 'a' && byte <= 'z') added.case_bits |= std::uint64_t{0x20} << shift;
    }
    std::size_t place = hash(added.prefix, name.size());
    while (slots_[place & mask_].value != nullptr) ++place;
    slots_[place & mask_] = added;
  }

  const Value* find(std::string_view name) const {
    const std::uint64_t prefix = pack_prefix(name);
    for (std::size_t place = hash(prefix, name.size());; ++place) {
      const Slot& slot = slots_[place & mask_];
      if (slot.value == nullptr) return nullptr;
      if ((prefix | slot.case_bits) == slot.prefix && name.size() == slot.name.size() &&
          (name.size() <= sizeof prefix || equals_ignoring_case(name, slot.name))) {
        return slot.value;
      }
    }
  }

 private:
  struct Slot {
    std::uint64_t prefix = 0;
    // The bit that tells the cases apart, in each byte of `prefix` that is a letter.
    std::uint64_t case_bits = 0;
    std::string_view name;
    const Value* value = nullptr;
  };

  // Holds each of the first eight bytes. Loads overlap so as not to read past a shorter name.
  static std::uint64_t pack_prefix(std::string_view name) {
    const char* const bytes = name.data();
    const std::size_t size = name.size();
    if (size >= 8) return load<std::uint64_t>(bytes);
    if (size >= 4)
      return load<std::uint32_t>(bytes) | std::uint64_t{load<std::uint32_t>(bytes + size - 4)}
                                              << 32;
    if (size >= 2)
      return load<std::uint16_t>(bytes) | std::uint64_t{load<std::uint16_t>(bytes + size - 2)}
                                              << 16;
    return size == 1 ? load<std::uint8_t>(bytes) : 0;
  }

  static std::size_t hash(std::uint64_t prefix, std::size_t size) {
    return ((prefix | 0x2020202020202020) + size) * 0x9e3779b97f4a7c15 >> 48;
  }

  std::vector<Slot> slots_;
  std::size_t mask_;
};

}  // namespace spillway
