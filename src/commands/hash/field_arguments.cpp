#include "commands/hash/field_arguments.h"

#include <fmt/core.h>

namespace spillway {
namespace {

// `index` is that of the word FIELDS.
Words counted_fields(const Arguments& args, std::size_t index, const FieldSyntax& syntax) {
  const Words rest = args.words().subspan(index + 1);
  if (syntax.too_short != nullptr && rest.size() < 2) throw CommandError(syntax.too_short);
  if (rest.empty()) throw CommandError(errors::wrong_arity(to_lower(args.bytes(0))));
  const std::int64_t count = to_integer(rest[0], {1, kInt32Range.max}, syntax.bad_count);
  const std::size_t words = static_cast<std::size_t>(count) * syntax.words_per_field;
  if (words >= rest.size()) throw CommandError("ERR wrong number of arguments");
  return rest.subspan(1, words);
}

}  // namespace

Words parse_fields(const Arguments& args) {
  if (!args.is(2, "fields")) {
    throw CommandError("ERR Mandatory argument FIELDS is missing or not at the right position");
  }
  const Words names = args.words().subspan(4);
  if (args.integer(3, {.min = 1}, "ERR Number of fields must be a positive integer") !=
      std::ssize(names)) {
    throw CommandError("ERR The `numfields` parameter must match the number of arguments");
  }
  return names;
}

Words parse_fields_and_options(const Arguments& args, const FieldSyntax& syntax, TakeOption take) {
  Words fields;
  for (std::size_t index = syntax.first_option; index < args.size();) {
    if (args.is(index, "fields")) {
      if (!fields.empty()) throw CommandError("ERR FIELDS keyword specified multiple times");
      fields = counted_fields(args, index, syntax);
      index += 2 + fields.size();
    } else if (const std::size_t words = take(index); words > 0) {
      index += words;
    } else {
      throw CommandError(
          fmt::format("ERR unknown argument: {}", errors::up_to_zero_byte(args.bytes(index))));
    }
  }
  if (fields.empty()) throw CommandError("ERR missing FIELDS argument");
  return fields;
}

UnixMillis to_field_time(CommandContext& ctx, ExpiryOption form, std::string_view amount) {
  const std::int64_t number = to_integer(amount);
  if (number < 0) throw CommandError("ERR invalid expire time, must be >= 0");
  const UnixMillis time = to_time(ctx, form, number);
  if (time <= Hash::kExpiryMax) return time;
  refuse_time(ctx);
}

}  // namespace spillway
