#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace spillway {

// Error replies, counted by their first word. Scripts can make those up, so past 128 kinds only the
// total is kept, and the one code left is ERRORSTATS_DISABLED.
class ErrorCounts {
 public:
  using ByCode = std::map<std::string, std::uint64_t, std::less<>>;

  void add(std::string_view error);

  std::uint64_t total() const { return total_; }
  const ByCode& by_code() const { return by_code_; }

 private:
  std::uint64_t total_ = 0;
  ByCode by_code_;
  bool overrun_ = false;
};

}  // namespace spillway
