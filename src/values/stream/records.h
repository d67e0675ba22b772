#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

#include "values/stream/id.h"
#include "values/tree.h"
#include "values/tree_key.h"

// How the records of a stream's tree are put together. See docs/disk-format.md.
namespace spillway::streams {

// The first byte of a key.
enum class Tag : std::uint8_t {
  kGroup = 1,
  kConsumer,
  kConsumerName,
  kPending,
  kPendingByOwner,
  kPendingByAge,
  kToken,
  kTokenByAge,
  kNode,
  // Plus the width of the ID's milliseconds, which saves each entry a byte.
  kEntry = 0xf0,
};

// Bytes that follow their length, so that more parts may come after them.
struct Sized {
  std::string_view bytes;
};

inline void put_part(TreeKey& out, Tag tag) { out.byte(static_cast<char>(tag)); }
inline void put_part(TreeKey& out, std::uint64_t number) { out.number(number); }
inline void put_part(TreeKey& out, Id id) { out.number(id.ms).number(id.sequence); }
inline void put_part(TreeKey& out, Sized text) { out.number(text.bytes.size()).append(text.bytes); }
inline void put_part(TreeKey& out, std::string_view bytes) { out.append(bytes); }

template <typename... Parts>
TreeKey pack(const Parts&... parts) {
  TreeKey packed;
  (put_part(packed, parts), ...);
  return packed;
}

// Takes parts from the front of what `pack` made.
struct Unpacker {
  std::string_view rest;

  std::uint64_t number() { return TreeKey::take_number(rest); }
  Id id() { return {number(), number()}; }
  std::string_view sized() {
    const std::size_t size = number();
    const std::string_view bytes(rest.data(), size);
    rest.remove_prefix(size);
    return bytes;
  }
};

inline TreeKey entry_key(Id id) {
  const std::size_t width = (std::bit_width(id.ms) + 7) / 8;
  TreeKey key;
  key.fixed(static_cast<std::size_t>(Tag::kEntry) + width, 1).fixed(id.ms, width);
  key.number(id.sequence);
  return key;
}

inline Id entry_id(std::string_view key) {
  const std::size_t width = TreeKey::take_fixed(key, 1) - static_cast<std::size_t>(Tag::kEntry);
  return {TreeKey::take_fixed(key, width), TreeKey::take_number(key)};
}

inline bool is_within(const Cursor& cursor, std::string_view prefix) {
  return cursor.valid() && cursor.key().starts_with(prefix);
}

// These work on the records whose keys start with `prefix`.
std::uint64_t count_within(const Tree& tree, std::string_view prefix);
void erase_within(Tree& tree, std::string_view prefix);
// The least key above all of them.
TreeKey key_after_all(std::string_view prefix);

// From the first whose key goes on with `from` or more, for as long as `visit(rest of key, value)`
// returns true. It must not edit the tree.
template <typename Visit>
void visit_within(const Tree& tree, std::string_view prefix, std::string_view from, Visit visit) {
  for (Cursor cursor = tree.seek(pack(prefix, from)); is_within(cursor, prefix); cursor.next()) {
    const Record record = cursor.record();
    if (!visit(record.key.substr(prefix.size()), record.value)) return;
  }
}

}  // namespace spillway::streams
