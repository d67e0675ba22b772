#include "commands/key_spec.h"

#include "spillway/text.h"

namespace spillway {

KeySpec::Range KeySpec::movable_range(const Arguments& args) const {
  const auto keys_from = [&](std::size_t start) {
    if (last >= 0) return Range(start, start + 1);
    // All the arguments from there on, or after a keyword their first half.
    return Range(start, keyword == nullptr ? args.size() : start + (args.size() - start) / 2);
  };
  if (locate != nullptr) {
    const std::size_t start = locate(args);
    return start != 0 ? keys_from(start) : Range();
  }
  if (counted) {
    const std::int64_t count = parse_integer(args.bytes(first - 1U)).value_or(0);
    if (count <= 0 || static_cast<std::size_t>(count) > args.size()) return {};
    const std::size_t last_key = first + static_cast<std::size_t>(count - 1) * step;
    return last_key < args.size() ? Range(first, last_key + 1) : Range();
  }
  for (std::size_t start = first + 1U; keyword != nullptr && start < args.size(); ++start) {
    if (args.is(start - 1, keyword)) return keys_from(start);
  }
  return {};
}

}  // namespace spillway
