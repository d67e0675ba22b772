#include "commands/key_spec.h"

#include "spillway/text.h"

namespace spillway {

KeySpec::Range KeySpec::movable_range(const Arguments& args) const {
  if (locate != nullptr) {
    const std::size_t index = locate(args);
    // With a `last` of -1, all the arguments from there on are keys.
    return index != 0 ? Range(index, last < 0 ? args.size() : index + 1) : Range();
  }
  if (counted) {
    const std::int64_t count = parse_integer(args.bytes(first - 1U)).value_or(0);
    if (count <= 0 || static_cast<std::size_t>(count) > args.size()) return {};
    const std::size_t last_key = first + static_cast<std::size_t>(count - 1) * step;
    return last_key < args.size() ? Range(first, last_key + 1) : Range();
  }
  for (std::size_t start = first + 1U; keyword != nullptr && start < args.size(); ++start) {
    if (!args.is(start - 1, keyword)) continue;
    return {start, start + (last == 0 ? 1 : (args.size() - start) / 2)};
  }
  return {};
}

}  // namespace spillway
