#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <string_view>

#include "commands/command_context.h"
#include "commands/rank_range.h"

namespace spillway {

// The list, set or sorted set that a command's first argument names. It holds no key.
class SortSource {
 public:
  using Visit = absl::FunctionRef<void(std::string_view element)>;

  // A missing key reads as an empty list, and another type raises WRONGTYPE.
  explicit SortSource(CommandContext& ctx);

  bool is_set() const { return type_ == ValueType::kSet; }
  std::uint64_t size() const { return size_; }
  // Ranks count from the last element if `backwards`, except in a set, which has no ends. `visit`
  // sees copies, so it may let go of all keys.
  void visit(RankRange range, bool backwards, Visit visit) const;

 private:
  // Until `take` returns false, which it must by the end of the range.
  void read(RankRange range, bool backwards, absl::FunctionRef<bool(std::string_view)> take) const;

  CommandContext& ctx_;
  ValueType type_ = ValueType::kList;
  std::uint64_t size_ = 0;
};

}  // namespace spillway
