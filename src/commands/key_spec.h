#pragma once

#include <cstddef>
#include <cstdint>

#include "commands/arguments.h"
#include "commands/flag_set.h"

namespace spillway {

// What a command does with a key.
enum class Access : std::uint8_t {
  kMetadata = 0,    // Learns at most its existence, type or size.
  kRead = 1U << 0,  // Reveals the value, or copies it elsewhere.
  kUpdate = 1U << 1,
  kInsert = 1U << 2,  // Adds to the value, and changes nothing that was there.
  kDelete = 1U << 3,
  kBlind = 1U << 4,  // Replaces or deletes the key whatever it holds.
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

  // One past the last key's index, or 0 if the request's count of keys is wrong.
  std::size_t end(const Arguments& args) const {
    if (counted) return counted_end(args);
    return (last < 0 ? args.size() : 0) + static_cast<std::size_t>(last + 1);
  }

  template <typename Visit>
  void for_each(const Arguments& args, Visit& visit) const {
    for (std::size_t index = first, stop = end(args); index < stop; index += step) visit(index);
  }

 private:
  std::size_t counted_end(const Arguments& args) const;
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

}  // namespace spillway
