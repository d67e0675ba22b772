#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spillway/flag_set.h"

namespace spillway {

enum class Permission : std::uint8_t { kNone = 0, kRead = 1, kWrite = 2, kBoth = 3 };
template <>
inline constexpr bool kIsFlagSet<Permission> = true;

// The keys, or the channels, that a selector reaches.
class Patterns {
 public:
  struct Entry {
    std::string pattern;
    Permission permission;
  };

  explicit Patterns(bool everything = false) : everything_(everything) {}

  // Throws RuleError.
  void add(std::string_view pattern, Permission permission);

  bool everything() const { return everything_; }
  // In the order in which they were first added.
  std::span<const Entry> entries() const { return entries_; }
  // One pattern must give all that is needed.
  bool match(std::string_view name, Permission needed = Permission::kNone) const;
  // The same for all that a pattern stands for, which only that very pattern gives.
  bool cover(std::string_view pattern, Permission needed = Permission::kNone) const;

 private:
  bool everything_;
  std::vector<Entry> entries_;
  absl::flat_hash_map<std::string, std::size_t> places_;
};

}  // namespace spillway
