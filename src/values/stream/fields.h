#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "values/stream/records.h"

namespace spillway::streams {

// Names and values in turn, as XADD has them.
using FieldWords = std::span<const std::string_view>;

// The field names of a node's first entry. The node's entries leave them out if they have the same.
TreeKey pack_names(FieldWords words);
bool has_names(FieldWords words, std::string_view packed_names);

TreeKey pack_fields(FieldWords words, bool shares_names);

// Reads one entry's fields, from bytes that it does not own.
class Fields {
 public:
  static constexpr char kOwnNamesMark = '\xff';

  static bool shares_names(std::string_view packed) { return packed.front() != kOwnNamesMark; }

  // `packed_names` matter only if it shares them.
  Fields(std::string_view packed, std::string_view packed_names)
      : shares_names_(shares_names(packed)),
        values_{packed.substr(shares_names_ ? 0 : 1)},
        names_{packed_names},
        size_((shares_names_ ? names_ : values_).number()) {}

  std::size_t size() const { return size_; }
  bool shares_names() const { return shares_names_; }

  template <typename Visit>
  void for_each(Visit visit) const {
    Unpacker values = values_;
    Unpacker names = names_;
    while (!values.rest.empty()) {
      const std::string_view name = (shares_names_ ? names : values).sized();
      visit(name, values.sized());
    }
  }

 private:
  bool shares_names_;
  Unpacker values_;
  Unpacker names_;
  std::size_t size_;
};

}  // namespace spillway::streams
