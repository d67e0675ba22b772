#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "spillway/value.h"

namespace spillway {

// What a blocked command waits for. When one of its keys changes and then has the right type, the
// command is run again; if it blocks again it keeps its place and its first deadline. When its time
// is up it gets a null array.
struct Wait {
  // If set, it waits for no key, but is run again each turn, and when its time is up, once more
  // where it may not block.
  bool polled = false;
  // Among its arguments.
  std::size_t first_key = 0;
  std::size_t key_count = 0;
  ValueType type = ValueType::kList;
  // It is also run again if the key is gone, or has another type.
  bool on_any_change = false;
  std::optional<UnixMillis> deadline;
  // It is also run again at this time, which each run that blocks sets anew.
  std::optional<UnixMillis> retry_at;
  // The request to run again, if not the one that came.
  std::vector<std::string> words;
};

}  // namespace spillway
