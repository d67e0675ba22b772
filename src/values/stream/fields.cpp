#include "values/stream/fields.h"

namespace spillway::streams {

TreeKey pack_names(FieldWords words) {
  TreeKey packed = pack(words.size() / 2);
  for (std::size_t index = 0; index < words.size(); index += 2) {
    put_part(packed, Sized{words[index]});
  }
  return packed;
}

bool has_names(FieldWords words, std::string_view packed_names) {
  Unpacker names{packed_names};
  if (names.number() != words.size() / 2) return false;
  for (std::size_t index = 0; index < words.size(); index += 2) {
    if (names.sized() != words[index]) return false;
  }
  return true;
}

TreeKey pack_fields(FieldWords words, bool shares_names) {
  TreeKey packed;
  if (!shares_names) packed.byte(Fields::kOwnNamesMark).number(words.size() / 2);
  for (std::size_t index = 0; index < words.size(); index += 2) {
    if (!shares_names) put_part(packed, Sized{words[index]});
    put_part(packed, Sized{words[index + 1]});
  }
  return packed;
}

}  // namespace spillway::streams
