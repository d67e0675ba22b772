#include "values/member_index.h"

#include "spillway/hash.h"

namespace spillway::member_index {
namespace {

constexpr int kHashBits = 31;

}  // namespace

TreeKey key_of(std::string_view member) {
  TreeKey key;
  key.fixed(hash_bytes(member, 0) >> (64 - kHashBits), kHashBytes).append(member);
  return key;
}

std::uint64_t scan(const Tree& tree, std::uint64_t cursor, std::uint64_t count,
                   absl::FunctionRef<void(std::string_view, std::string_view)> visit) {
  if (cursor >> kHashBits != 0) return 0;
  std::uint64_t visited = 0;
  for (Cursor place = tree.seek(TreeKey().fixed(cursor, kHashBytes));
       place.valid() && owns(place.key()); place.next()) {
    const std::uint64_t hash = load_big_endian(place.key().data(), kHashBytes);
    // Members of one hash stay together, since the cursor cannot tell them apart.
    if (visited++ >= count && hash != cursor) return hash;
    cursor = hash;
    visit(member_of(place.key()), place.value());
  }
  return 0;
}

}  // namespace spillway::member_index
