#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "commands/arguments.h"
#include "spillway/flag_set.h"

namespace spillway {

// What a command does with a key.
enum class Access : std::uint8_t {
  kMetadata = 0,    // Learns at most its existence, type or size.
  kRead = 1U << 0,  // Reveals the value, or copies it elsewhere.
  kUpdate = 1U << 1,
  kInsert = 1U << 2,  // Adds to the value, and changes nothing that was there.
  kDelete = 1U << 3,
  kBlind = 1U << 4,    // Replaces or deletes the key whatever it holds.
  kRefresh = 1U << 5,  // May change how the value is kept, but not what it means.
};
template <>
inline constexpr bool kIsFlagSet<Access> = true;

// Where one run of keys lies among a command's arguments. The functions below make each kind.
struct KeySpec {
  // 0 in an unused spec.
  std::uint8_t first = 0;
  // -1 stands for the last argument, -2 for the one before.
  std::int8_t last = 0;
  std::uint8_t step = 1;
  // The argument before `first` says how many keys there are, in place of `last`.
  bool counted = false;
  Access access = Access::kMetadata;
  // For a command whose options decide its access. `access` is then the most that it may need.
  Access (*actual_access)(const Arguments&) = nullptr;

  // If set, the keys follow this word, which is looked for from `first` on: one key if `last` is 0,
  // or else the first half of the remaining arguments.
  const char* keyword = nullptr;
  // It names shard channels, which a cluster routes as it does keys.
  bool not_key = false;
  // COMMAND calls it unknown.
  bool opaque = false;
  // For a key that only the command's own parsing can find: its index, or 0 if there is none.
  std::size_t (*locate)(const Arguments&) = nullptr;

  bool movable() const { return counted || keyword != nullptr || opaque; }

  // The first key's index and one past the last, or zeros if the request is malformed.
  using Range = std::pair<std::size_t, std::size_t>;
  Range range(const Arguments& args) const {
    if (movable()) return movable_range(args);
    return {first, (last < 0 ? args.size() : 0) + static_cast<std::size_t>(last + 1)};
  }

  template <typename Visit>
  void for_each(const Arguments& args, Visit& visit) const {
    for (auto [index, stop] = range(args); index < stop; index += step) visit(index);
  }

 private:
  Range movable_range(const Arguments& args) const;
};

constexpr KeySpec key_range(std::uint8_t first, std::int8_t last, Access access,
                            std::uint8_t step = 1) {
  return {.first = first, .last = last, .step = step, .access = access};
}

constexpr KeySpec key_at(std::uint8_t index, Access access,
                         Access (*actual_access)(const Arguments&) = nullptr) {
  KeySpec spec = key_range(index, static_cast<std::int8_t>(index), access);
  spec.actual_access = actual_access;
  return spec;
}

constexpr KeySpec counted_keys(std::uint8_t first, Access access, std::uint8_t step = 1) {
  return {.first = first, .step = step, .counted = true, .access = access};
}

constexpr KeySpec key_after(const char* keyword, std::uint8_t from, Access access) {
  return {.first = from, .access = access, .keyword = keyword};
}

constexpr KeySpec half_of_rest_after(const char* keyword, std::uint8_t from, Access access) {
  return {.first = from, .last = -1, .access = access, .keyword = keyword};
}

constexpr KeySpec opaque_keys(Access access, std::size_t (*locate)(const Arguments&) = nullptr) {
  return {.first = 2, .access = access, .opaque = true, .locate = locate};
}

}  // namespace spillway
