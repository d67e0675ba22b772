// Commands that treat a string as integers of any width.

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "commands/bitmap/bit_offset.h"
#include "commands/command_context.h"
#include "commands/families.h"
#include "commands/option_parser.h"
#include "values/string/bitmap.h"

namespace spillway {
namespace {

enum class Verb : std::uint8_t { kGet, kSet, kIncrement };
enum class Overflow : std::uint8_t { kWrap, kSaturate, kFail };

struct IntegerType {
  unsigned width = 0;
  bool is_signed = false;

  std::int64_t max() const {
    return std::numeric_limits<std::int64_t>::max() >> ((is_signed ? 64U : 63U) - width);
  }
  std::int64_t min() const { return is_signed ? -max() - 1 : 0; }
  // The number that the low bits stand for.
  std::int64_t from_bits(std::uint64_t bits) const {
    const unsigned spare = 64 - width;
    return is_signed ? static_cast<std::int64_t>(bits << spare) >> spare
                     : static_cast<std::int64_t>(bits << spare >> spare);
  }
};

struct Step {
  Verb verb;
  Overflow overflow;
  IntegerType type;
  BitField field;
  std::int64_t operand;
};

using Steps = absl::InlinedVector<Step, 8>;

IntegerType parse_type(std::string_view text) {
  constexpr const char* kError =
      "ERR Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but "
      "i64 is.";
  const bool is_signed = text.starts_with('i');
  if (!is_signed && !text.starts_with('u')) throw CommandError(kError);
  const std::int64_t width = to_integer(text.substr(1), {1, is_signed ? 64 : 63}, kError);
  return {static_cast<unsigned>(width), is_signed};
}

Overflow parse_overflow(std::string_view word) {
  if (equals_ignoring_case(word, "wrap")) return Overflow::kWrap;
  if (equals_ignoring_case(word, "sat")) return Overflow::kSaturate;
  if (equals_ignoring_case(word, "fail")) return Overflow::kFail;
  throw CommandError("ERR Invalid OVERFLOW type specified");
}

std::optional<Verb> match_verb(OptionParser& option) {
  if (option.keyword("get", 2)) return Verb::kGet;
  if (option.keyword("set", 3)) return Verb::kSet;
  if (option.keyword("incrby", 3)) return Verb::kIncrement;
  return std::nullopt;
}

Steps parse_steps(CommandContext& ctx) {
  Steps steps;
  Overflow overflow = Overflow::kWrap;
  parse_options(ctx.args(), 2, [&](OptionParser& option) {
    if (option.keyword("overflow", 1)) {
      overflow = parse_overflow(option.take());
      return true;
    }
    const std::optional<Verb> verb = match_verb(option);
    if (!verb) return false;
    const IntegerType type = parse_type(option.take());
    const std::string_view place = option.take();
    const std::uint64_t offset = place.starts_with('#')
                                     ? to_bit_offset(ctx, place.substr(1), type.width)
                                     : to_bit_offset(ctx, place);
    const std::int64_t operand = verb == Verb::kGet ? 0 : to_integer(option.take());
    steps.push_back({*verb, overflow, type, {offset, type.width}, operand});
    return true;
  });
  return steps;
}

// Of a step whose outcome does not fit. Redis takes a negative number that is SET for a huge one if
// the type is unsigned, or if its distance from the type's maximum overflows.
bool saturates_upwards(const Step& step) {
  if (step.operand > 0) return true;
  if (step.verb == Verb::kIncrement) return false;
  return !step.type.is_signed ||
         step.operand < step.type.max() - std::numeric_limits<std::int64_t>::max();
}

// What a step makes of its field, or nothing if it fails.
std::optional<std::int64_t> value_after(const Step& step, std::int64_t before) {
  const IntegerType type = step.type;
  std::int64_t sum = 0;
  const bool wrapped =
      __builtin_add_overflow(step.verb == Verb::kSet ? 0 : before, step.operand, &sum);
  if (!wrapped && sum >= type.min() && sum <= type.max()) return sum;
  if (step.overflow == Overflow::kFail) return std::nullopt;
  if (step.overflow == Overflow::kWrap) return type.from_bits(static_cast<std::uint64_t>(sum));
  return saturates_upwards(step) ? type.max() : type.min();
}

// Tells whether it was a write that did not fail.
bool perform(const Step& step, Bitmap& bitmap, resp::ReplyWriter& reply) {
  const std::int64_t before = step.type.from_bits(bitmap.get(step.field));
  if (step.verb == Verb::kGet) {
    reply.integer(before);
    return false;
  }
  const std::optional<std::int64_t> after = value_after(step, before);
  if (!after) {
    reply.null();
    return false;
  }
  if (*after != before) bitmap.set(step.field, static_cast<std::uint64_t>(*after));
  reply.integer(step.verb == Verb::kSet ? before : *after);
  return true;
}

template <bool kMayWrite>
void bitfield(CommandContext& ctx) {
  const Steps steps = parse_steps(ctx);
  std::size_t written_end = 0;
  for (const Step& step : steps) {
    if (step.verb != Verb::kGet) written_end = std::max(written_end, step.field.end_byte());
  }
  const bool writes = written_end > 0;
  if (writes && !kMayWrite) throw CommandError("ERR BITFIELD_RO only supports the GET subcommand");

  auto bitmap = ctx.open<Bitmap>(1, writes ? Lookup::kWrite : Lookup::kRead);
  if (writes && steps.size() > 1) {
    for (const Step& step : steps) bitmap.fetch(step.field.first_byte(), step.field.bytes());
  }
  ctx.reply().array(steps.size());
  bool written = false;
  for (const Step& step : steps) written |= perform(step, bitmap, ctx.reply());
  if (!written) ctx.notify_nothing();
  // Even a step that fails, or changes no bit, makes room for its field.
  bitmap.extend_to(written_end);
}

Access bitfield_access(const Arguments& args) {
  const bool writes = args.mentions(2, "set") || args.mentions(2, "incrby");
  return writes ? Access::kRead | Access::kUpdate : Access::kRead;
}

constexpr CommandSpec kCommands[] = {
    {.name = "bitfield",
     .arity = -2,
     .flags = Flag::kWrite | Flag::kDenyOom,
     .acl = Acl::kBitmap,
     .keys = {key_at(1, Access::kRead | Access::kUpdate, bitfield_access)},
     .event = "setbit",
     .handler = bitfield<true>,
     .since = "3.2.0",
     .summary = "Reads, sets and adds to integers of any width, at any bit of a string.",
     .usage = "<key> [GET <encoding> <offset> | OVERFLOW <WRAP | SAT | FAIL> | SET <encoding> "
              "<offset> <value> | INCRBY <encoding> <offset> <increment> ...]"},
    {.name = "bitfield_ro",
     .arity = -2,
     .flags = Flag::kReadOnly | Flag::kFast,
     .acl = Acl::kBitmap,
     .keys = {key_at(1, Access::kRead)},
     .handler = bitfield<false>,
     .since = "6.0.0",
     .summary = "Reads integers of any width, at any bit of a string.",
     .usage = "<key> [GET <encoding> <offset> ...]"},
};

}  // namespace

std::span<const CommandSpec> bitfield_commands() { return kCommands; }

}  // namespace spillway
