// Commands that estimate how many different elements were added to a string.

#include <fmt/core.h>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "commands/command_context.h"
#include "commands/families.h"
#include "commands/hyperloglog/self_test.h"
#include "values/string/hll_dense.h"
#include "values/string/hll_sparse.h"
#include "values/string/hyperloglog.h"

namespace spillway {
namespace {

using Outcome = HyperLogLog::Outcome;

constexpr const char* kCorrupt = "INVALIDOBJ Corrupted HLL object detected";

// Replay must give the same bytes under any setting, since later commands may treat them as a
// string. So it has no limit of its own, and each promotion is logged as its result. Redis
// logs the command instead.
std::size_t sparse_bytes_max(CommandContext& ctx) {
  return ctx.unit().replaying() && ctx.session().role != Role::kPrimary
             ? std::numeric_limits<std::size_t>::max()
             : ctx.settings().hll_sparse_max_bytes;
}

void conclude(CommandContext& ctx, const Key& key, Outcome outcome) {
  if (outcome == Outcome::kCorrupt) throw CommandError(kCorrupt);
  if (outcome == Outcome::kPromoted) ctx.log_as({"SET", key.name(), key.bytes(), "KEEPTTL"});
}

void check_format(const Opened<HyperLogLog>& counter) {
  if (counter.exists() && !counter.recognised()) {
    throw CommandError("WRONGTYPE Key is not a valid HyperLogLog string value.");
  }
}

void pfadd(CommandContext& ctx) {
  auto counter = ctx.open<HyperLogLog>(1, Lookup::kWrite, sparse_bytes_max(ctx));
  check_format(counter);
  const Outcome outcome = counter.add(ctx.args().words().subspan(2));
  conclude(ctx, counter.key(), outcome);
  ctx.reply().integer(outcome == Outcome::kUnchanged ? 0 : 1);
}

struct Union {
  hll::Registers registers{};
  bool any_dense = false;
};

Union union_of_all_keys(CommandContext& ctx) {
  Union all;
  for (std::size_t index = 1; index < ctx.args().size(); ++index) {
    ctx.unit().release_keys();
    const auto counter = ctx.open<HyperLogLog>(index, Lookup::kRead, sparse_bytes_max(ctx));
    check_format(counter);
    if (!counter.merge_into(all.registers)) throw CommandError(kCorrupt);
    all.any_dense = all.any_dense || counter.dense();
  }
  return all;
}

void pfcount(CommandContext& ctx) {
  if (ctx.args().size() > 2) {
    return ctx.reply().integer(hll::estimate(hll::histogram_of(union_of_all_keys(ctx).registers)));
  }
  auto counter = ctx.open<HyperLogLog>(1, Lookup::kRead, sparse_bytes_max(ctx));
  check_format(counter);
  const std::optional<std::int64_t> count = counter.count();
  if (!count) throw CommandError(kCorrupt);
  ctx.reply().integer(*count);
}

void pfmerge(CommandContext& ctx) {
  const Union all = union_of_all_keys(ctx);
  auto target = ctx.open<HyperLogLog>(1, Lookup::kWrite, sparse_bytes_max(ctx));
  const Outcome outcome = target.assign(all.registers, all.any_dense);
  conclude(ctx, target.key(), outcome);
  ctx.reply().ok();
}

std::string describe_runs(std::string_view runs) {
  std::string text;
  for (std::size_t offset = 0; offset < runs.size();) {
    const hll::sparse::Run run = hll::sparse::run_at(runs, offset);
    if (offset > 0) text += ' ';
    text += run.value == 0 ? fmt::format("{}:{}", run.bytes == 1 ? 'z' : 'Z', run.length)
                           : fmt::format("v:{},{}", run.value, run.length);
    offset += run.bytes;
  }
  return text;
}

void pfdebug(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  if (args.is(1, "simd")) throw CommandError("ERR PFDEBUG SIMD is not supported");
  auto counter = ctx.open<HyperLogLog>(2, Lookup::kWrite, sparse_bytes_max(ctx));
  if (!counter.exists()) throw CommandError("ERR The specified key does not exist");
  check_format(counter);
  const bool was_dense = counter.dense();

  if (args.is(1, "encoding")) return ctx.reply().status(was_dense ? "dense" : "sparse");
  if (args.is(1, "decode")) {
    if (was_dense) throw CommandError("ERR HLL encoding is not sparse");
    return ctx.reply().bulk(describe_runs(counter.payload()));
  }
  if (!args.is(1, "todense") && !args.is(1, "getreg")) {
    throw CommandError(
        fmt::format("ERR Unknown PFDEBUG subcommand '{}'", errors::up_to_zero_byte(args.bytes(1))));
  }
  if (!counter.make_dense()) throw CommandError(kCorrupt);
  ctx.notify_nothing();
  if (args.is(1, "todense")) return ctx.reply().integer(was_dense ? 0 : 1);
  const char* const packed = counter.payload().data();
  ctx.reply().array(hll::kRegisterCount);
  for (std::size_t index = 0; index < hll::kRegisterCount; ++index) {
    ctx.reply().integer(hll::dense::get(packed, index));
  }
}

constexpr CommandSpec kCommands[] = {
    {.name = "pfadd",
     .arity = -2,
     .flags = Flag::kWrite | Flag::kDenyOom | Flag::kFast,
     .acl = Acl::kHyperLogLog,
     .keys = {key_at(1, Access::kInsert)},
     .handler = pfadd,
     .since = "2.8.9",
     .summary = "Adds elements to a HyperLogLog, which may be new.",
     .usage = "<key> [<element> ...]"},
    {.name = "pfcount",
     .arity = -2,
     .flags = Flag::kReadOnly | Flag::kMayWrite,
     .acl = Acl::kHyperLogLog,
     .keys = {key_range(1, -1, Access::kRead | Access::kRefresh)},
     .handler = pfcount,
     .since = "2.8.9",
     .summary = "Estimates how many different elements some HyperLogLogs have seen.",
     .usage = "<key> [<key> ...]"},
    {.name = "pfmerge",
     .arity = -2,
     .flags = Flag::kWrite | Flag::kDenyOom,
     .acl = Acl::kHyperLogLog,
     .keys = {key_at(1, Access::kRead | Access::kInsert), key_range(2, -1, Access::kRead)},
     .event = "pfadd",
     .handler = pfmerge,
     .since = "2.8.9",
     .summary = "Adds to a HyperLogLog all that others have seen.",
     .usage = "<destkey> [<sourcekey> ...]"},
    {.name = "pfdebug",
     .arity = 3,
     .flags = Flag::kWrite | Flag::kDenyOom | Flag::kAdmin,
     .acl = Acl::kHyperLogLog,
     .keys = {key_at(2, Access::kRead | Access::kRefresh)},
     .handler = pfdebug,
     .since = "2.8.9",
     .summary = "Shows the form or the registers of a HyperLogLog, or makes it dense.",
     .usage = "<subcommand> <key>"},
    {.name = "pfselftest",
     .arity = 1,
     .flags = Flag::kAdmin,
     .acl = Acl::kHyperLogLog,
     .handler = pfselftest,
     .since = "2.8.9",
     .summary = "Checks that HyperLogLogs are stored and counted rightly."},
};

}  // namespace

std::span<const CommandSpec> hyperloglog_commands() { return kCommands; }

}  // namespace spillway
