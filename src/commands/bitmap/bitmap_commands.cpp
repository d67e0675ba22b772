// Commands that treat a string as single bits.

#include <cstddef>
#include <cstdint>
#include <optional>

#include "commands/bitmap/bit_offset.h"
#include "commands/bitmap/bitop.h"
#include "commands/command_context.h"
#include "commands/families.h"
#include "commands/string/string_access.h"
#include "values/string/bitmap.h"

namespace spillway {
namespace {

void setbit(CommandContext& ctx) {
  const std::uint64_t offset = to_bit_offset(ctx, ctx.args().bytes(2));
  const bool bit = ctx.args().integer(3, {0, 1}, "ERR bit is not an integer or out of range") == 1;
  ctx.reply().integer(ctx.open<Bitmap>(1, Lookup::kWrite).exchange(offset, bit) ? 1 : 0);
}

void getbit(CommandContext& ctx) {
  const std::uint64_t offset = to_bit_offset(ctx, ctx.args().bytes(2));
  ctx.reply().count(ctx.open<Bitmap>(1, Lookup::kRead).get({.offset = offset}));
}

// The bits that an offset counts in, by the last argument that a command may have.
std::size_t parse_unit(const Arguments& args, std::size_t index) {
  if (index >= args.size() || args.is(index, "byte")) return 8;
  if (!args.is(index, "bit")) throw CommandError(errors::kSyntax);
  return 1;
}

void bitcount(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  if (args.size() == 3 || args.size() > 5) throw CommandError(errors::kSyntax);
  const std::int64_t first = args.size() > 2 ? args.integer(2) : 0;
  const std::int64_t last = args.size() > 3 ? args.integer(3) : -1;
  const std::size_t unit = parse_unit(args, 4);

  const auto bitmap = ctx.open<Bitmap>(1, Lookup::kRead);
  const OffsetRange range = select_offsets(first, last, bitmap.size() * 8 / unit);
  ctx.reply().count(range.empty() ? 0 : bitmap.count(range.begin * unit, range.end * unit));
}

void bitpos(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  const std::int64_t bit = args.integer(2);
  if (bit != 0 && bit != 1) throw CommandError("ERR The bit argument must be 1 or 0.");
  if (args.size() > 6) throw CommandError(errors::kSyntax);
  const std::int64_t first = args.size() > 3 ? args.integer(3) : 0;
  const std::size_t unit = parse_unit(args, 5);
  const bool has_last = args.size() > 4;
  const std::int64_t last = has_last ? args.integer(4) : -1;

  const auto bitmap = ctx.open<Bitmap>(1, Lookup::kRead);
  if (!bitmap.exists()) return ctx.reply().integer(bit == 1 ? -1 : 0);
  const OffsetRange range = clamp_offsets(first, last, bitmap.size() * 8 / unit);
  if (range.empty()) return ctx.reply().integer(-1);
  if (const auto found = bitmap.find(bit == 1, range.begin * unit, range.end * unit)) {
    return ctx.reply().count(*found);
  }
  // An open range goes on into the zeros after the string.
  bit == 0 && !has_last ? ctx.reply().count(bitmap.size() * 8) : ctx.reply().integer(-1);
}

constexpr CommandSpec kCommands[] = {
    {.name = "setbit",
     .arity = 4,
     .flags = Flag::kWrite | Flag::kDenyOom,
     .acl = Acl::kBitmap,
     .keys = {key_at(1, Access::kRead | Access::kUpdate)},
     .members = {2},
     .handler = setbit,
     .since = "2.2.0",
     .summary = "Sets or clears one bit of a string, and replies with what it was.",
     .usage = "<key> <offset> <value>"},
    {.name = "getbit",
     .arity = 3,
     .flags = Flag::kReadOnly | Flag::kFast,
     .acl = Acl::kBitmap,
     .keys = {key_at(1, Access::kRead)},
     .members = {2},
     .handler = getbit,
     .since = "2.2.0",
     .summary = "Reads one bit of a string.",
     .usage = "<key> <offset>"},
    {.name = "bitcount",
     .arity = -2,
     .flags = Flag::kReadOnly,
     .acl = Acl::kBitmap,
     .keys = {key_at(1, Access::kRead)},
     .handler = bitcount,
     .since = "2.6.0",
     .summary = "Counts the bits that are set in a string, or in a part of it.",
     .usage = "<key> [<start> <end> [BYTE | BIT]]"},
    {.name = "bitpos",
     .arity = -3,
     .flags = Flag::kReadOnly,
     .acl = Acl::kBitmap,
     .keys = {key_at(1, Access::kRead)},
     .handler = bitpos,
     .since = "2.8.7",
     .summary = "Finds the first one or zero in a string, or in a part of it.",
     .usage = "<key> <bit> [<start> [<end> [BYTE | BIT]]]"},
    {.name = "bitop",
     .arity = -4,
     .flags = Flag::kWrite | Flag::kDenyOom,
     .acl = Acl::kBitmap,
     .keys = {key_at(2, Access::kBlind | Access::kUpdate), key_range(3, -1, Access::kRead)},
     .event = "set",
     .handler = bitop,
     .since = "2.6.0",
     .summary = "Combines strings bit by bit, and stores the outcome.",
     .usage = "<AND | OR | XOR | NOT | DIFF | DIFF1 | ANDOR | ONE> <destkey> <key> [<key> ...]"},
};

}  // namespace

std::span<const CommandSpec> bitmap_commands() { return kCommands; }

}  // namespace spillway
