#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "keyspace/entry_table.h"
#include "spillway/endian.h"
#include "storage/store/store.h"

namespace spillway {

// What a page's entry is called. The type takes the top byte of the object's id.
class PageName {
 public:
  explicit PageName(const PageId& page)
      : words_{page.object | std::uint64_t{static_cast<std::uint8_t>(page.type)} << kTypeShift,
               page.number} {}

  // It views this.
  HashedName hashed() const {
    return HashedName({reinterpret_cast<const char*>(words_.data()), sizeof words_});
  }

  static PageId of(const Entry& entry) {
    const auto words = load<Words>(entry.name().data());
    return {words[0] & ((std::uint64_t{1} << kTypeShift) - 1), words[1],
            static_cast<ValueType>(words[0] >> kTypeShift)};
  }

 private:
  using Words = std::array<std::uint64_t, 2>;
  static constexpr int kTypeShift = 56;

  Words words_;
};

}  // namespace spillway
