#include "commands/key_spec.h"

#include "spillway/text.h"

namespace spillway {

std::size_t KeySpec::counted_end(const Arguments& args) const {
  const std::int64_t count = parse_integer(args.bytes(first - 1U)).value_or(0);
  if (count <= 0 || static_cast<std::size_t>(count) > args.size()) return 0;
  const std::size_t last_key = first + static_cast<std::size_t>(count - 1) * step;
  return last_key < args.size() ? last_key + 1 : 0;
}

}  // namespace spillway
