#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace spillway::rdb {

// Builds one listpack in memory, as Redis 8.8 does.
class ListpackEncoder {
 public:
  ListpackEncoder();

  void add(std::int64_t number);
  void add(std::string_view text);
  // Nothing may be added afterwards.
  std::string_view finish();

 private:
  void end_element(std::size_t size);

  std::string bytes_;
  std::size_t elements_ = 0;
};

}  // namespace spillway::rdb
