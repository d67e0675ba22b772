#include "commands/scan_options.h"

#include <algorithm>
#include <string>
#include <vector>

#include "commands/limits.h"
#include "commands/option_parser.h"

namespace spillway {

ScanOptions parse_scan_options(const Arguments& args, std::size_t first,
                               std::optional<ValueType> type) {
  ScanOptions options;
  std::optional<std::int64_t> count;
  parse_options(args, first, [&](OptionParser& option) {
    if (option.flag("novalues", options.no_values)) {
      if (type == ValueType::kHash) return true;
      throw CommandError("ERR NOVALUES option can only be used in HSCAN");
    }
    if (option.integer("count", count)) return *count > 0;
    return option.text("match", options.pattern) || (!type && option.text("type", options.type));
  });
  if (options.pattern) check_glob(*options.pattern);
  if (count) options.count = static_cast<std::uint64_t>(*count);
  return options;
}

void reply_scan(CommandContext& ctx, std::uint64_t cursor, std::uint64_t count, ScanStep step,
                std::uint64_t items_per_step) {
  // The elements are held until the cursor that goes before them is known, so it stops at about
  // this size however large COUNT is.
  const std::size_t bytes_max = ctx.unit().scratch_bytes();
  std::string bytes;
  std::vector<std::size_t> sizes;
  const auto add = [&](std::string_view element) {
    bytes.append(element);
    sizes.push_back(element.size());
  };
  do {
    const std::uint64_t items = std::min(count, items_per_step);
    cursor = step(cursor, items, add);
    count -= items;
  } while (cursor != 0 && count > 0 &&
           bytes.size() + sizes.size() * sizeof(std::size_t) < bytes_max);

  ctx.reply().array(2);
  ctx.reply().bulk(to_decimal(cursor));
  ctx.reply().array(sizes.size());
  const char* next = bytes.data();
  for (const std::size_t size : sizes) ctx.reply().bulk({std::exchange(next, next + size), size});
}

}  // namespace spillway
