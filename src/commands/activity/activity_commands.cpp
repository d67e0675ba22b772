// Commands that show what the server has been doing.

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "commands/activity/activity.h"
#include "commands/activity/delay_reports.h"
#include "commands/command_table.h"
#include "commands/families.h"
#include "commands/help.h"
#include "commands/redis_version.h"

namespace spillway {
namespace {

using namespace std::chrono_literals;

Activity& activity(CommandContext& ctx) { return *ctx.services().activity; }
DelayLog::Events& delays(CommandContext& ctx) { return activity(ctx).delays().events(); }

void write_record(resp::ReplyWriter& reply, const SlowLog::Record& record) {
  reply.array(6);
  reply.count(record.id);
  reply.integer(record.ended_at.time_since_epoch() / 1s);
  reply.integer(record.duration / 1us);
  reply.array(record.words.size());
  for (const std::string& word : record.words) reply.bulk(word);
  reply.bulk(record.client_address);
  reply.bulk(record.client_name);
}

void list_slow(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  if (args.size() > 3) throw CommandError(errors::bad_subcommand("SLOWLOG", args.bytes(1)));
  const std::int64_t wanted =
      args.size() == 2
          ? 10
          : args.integer(2, {.min = -1}, "ERR count should be greater than or equal to -1");
  const auto& records = activity(ctx).slow_log().records();
  const std::size_t count =
      wanted == -1 ? records.size() : std::min(records.size(), static_cast<std::size_t>(wanted));
  ctx.reply().array(count);
  for (std::size_t index = 0; index < count; ++index) write_record(ctx.reply(), records[index]);
}

void count_slow(CommandContext& ctx) {
  ctx.reply().count(activity(ctx).slow_log().records().size());
}

void clear_slow(CommandContext& ctx) {
  activity(ctx).slow_log().clear();
  ctx.reply().ok();
}

void write_sample(resp::ReplyWriter& reply, const DelayLog::Sample& sample) {
  reply.integer(sample.time.time_since_epoch().count());
  reply.integer(sample.delay.count());
}

void latest(CommandContext& ctx) {
  ctx.reply().array(delays(ctx).size());
  for (const auto& [event, past] : delays(ctx)) {
    ctx.reply().array(4);
    ctx.reply().bulk(event);
    write_sample(ctx.reply(), past.samples.back());
    ctx.reply().integer(past.longest.count());
  }
}

void history(CommandContext& ctx) {
  const auto found = delays(ctx).find(ctx.args().bytes(2));
  if (found == delays(ctx).end()) return ctx.reply().array(0);
  ctx.reply().array(found->second.samples.size());
  for (const DelayLog::Sample& sample : found->second.samples) {
    ctx.reply().array(2);
    write_sample(ctx.reply(), sample);
  }
}

void graph(CommandContext& ctx) {
  const std::string_view event = ctx.args().bytes(2);
  const auto found = delays(ctx).find(event);
  if (found == delays(ctx).end()) {
    throw CommandError(
        fmt::format("ERR No samples available for event '{}'", errors::up_to_zero_byte(event)));
  }
  ctx.reply().verbatim(graph_delays(event, found->second, ctx.unit().now()));
}

void doctor(CommandContext& ctx) {
  ctx.reply().verbatim(
      diagnose_delays(delays(ctx), ctx.settings().latency_monitor_threshold_ms > 0));
}

void forget_delays(CommandContext& ctx) {
  const auto events = ctx.args().words().subspan(2);
  ctx.reply().count(std::erase_if(delays(ctx), [&](const auto& each) {
    return events.empty() || std::ranges::find(events, each.first) != events.end();
  }));
}

// Running totals at each doubling that adds any.
void write_histogram(resp::ReplyWriter& reply, const Histogram& latencies) {
  reply.map(2);
  reply.bulk("calls");
  reply.count(latencies.count());
  reply.bulk("histogram_usec");
  reply.begin_array();
  std::size_t steps = 0;
  std::uint64_t counted = 0;
  for (auto bound = 1024ns; counted < latencies.count(); bound *= 2) {
    if (const std::uint64_t total = latencies.count_through(bound); total > counted) {
      reply.integer(Histogram::bucket_end(bound) / 1us);
      reply.count(counted = total);
      ++steps;
    }
  }
  reply.end_map(steps);
}

void histogram(CommandContext& ctx) {
  std::size_t listed = 0;
  const auto write = [&](const CommandSpec& spec) {
    const CommandStatistics* const statistics = activity(ctx).statistics_of(spec);
    if (statistics == nullptr || statistics->latencies.count() == 0) return;
    ctx.reply().bulk(spec.name);
    write_histogram(ctx.reply(), statistics->latencies);
    ++listed;
  };
  ctx.reply().begin_array();
  if (ctx.args().size() == 2) {
    for (const CommandSpec* spec : all_commands()) write(*spec);
  }
  for (const std::string_view name : ctx.args().words().subspan(2)) {
    const Command* const command = command_named(name);
    if (command == nullptr) continue;
    write(*command->spec);
    for (const Command& subcommand : command->subcommands) write(*subcommand.spec);
  }
  ctx.reply().end_map(listed);
}

void monitor(CommandContext& ctx) {
  if (!ctx.may_block()) throw CommandError("ERR MONITOR isn't allowed for DENY BLOCKING client");
  // A monitor or a replica reads a stream, which no reply may break into.
  if (ctx.session().role != Role::kNormal) return;
  activity(ctx).monitors().add(ctx.session());
  ctx.reply().ok();
}

void lolwut(CommandContext& ctx) {
  if (ctx.args().size() >= 3 && ctx.args().is(1, "version")) ctx.args().integer(2);
  ctx.reply().verbatim(
      fmt::format("~~~~~~~~~~~~~~.\n"
                  "  hot keys  |\\ `.\n"
                  "            | \\  `.\n"
                  "____________|__\\___`~~~~~~~~ none is lost\n"
                  "\n"
                  "Spillway {}, with the commands of Redis ver. {}\n",
                  SPILLWAY_VERSION, kRedisVersion));
}

constexpr Flag kAdmin = Flag::kAdmin | Flag::kLoading | Flag::kStale;
constexpr Flag kDirect = kAdmin | Flag::kNoScript;
constexpr std::string_view kEachNode =
    "nondeterministic_output request_policy:all_nodes response_policy:special";

constexpr CommandSpec kCommands[] = {
    {.name = "slowlog",
     .arity = -2,
     .since = "2.2.12",
     .summary = "Holds the subcommands of the log of slow commands."},
    {.name = "slowlog|get",
     .arity = -2,
     .flags = kAdmin,
     .tips = "request_policy:all_nodes nondeterministic_output",
     .handler = list_slow,
     .since = "2.2.12",
     .summary = "Lists the latest slow commands, newest first: 10, or all for a count of -1.",
     .usage = "[<count>]"},
    {.name = "slowlog|len",
     .arity = 2,
     .flags = kAdmin,
     .tips = "request_policy:all_nodes response_policy:agg_sum nondeterministic_output",
     .handler = count_slow,
     .since = "2.2.12",
     .summary = "Counts the commands in the log."},
    {.name = "slowlog|reset",
     .arity = 2,
     .flags = kAdmin,
     .tips = tips::kAllNodes,
     .handler = clear_slow,
     .since = "2.2.12",
     .summary = "Empties the log."},
    {.name = "slowlog|help",
     .arity = 2,
     .flags = Flag::kLoading | Flag::kStale,
     .handler = container_help,
     .since = "6.2.0",
     .summary = "Lists these subcommands."},
    {.name = "latency",
     .arity = -2,
     .since = "2.8.13",
     .summary = "Holds the subcommands that report what has held up the server."},
    {.name = "latency|latest",
     .arity = 2,
     .flags = kDirect,
     .tips = kEachNode,
     .handler = latest,
     .since = "2.8.13",
     .summary = "Gives the time and length of the last delay of each event, and its longest."},
    {.name = "latency|history",
     .arity = 3,
     .flags = kDirect,
     .tips = kEachNode,
     .handler = history,
     .since = "2.8.13",
     .summary = "Gives the times and lengths of an event's delays.",
     .usage = "<event>"},
    {.name = "latency|graph",
     .arity = 3,
     .flags = kDirect,
     .tips = kEachNode,
     .handler = graph,
     .since = "2.8.13",
     .summary = "Draws an event's delays.",
     .usage = "<event>"},
    {.name = "latency|doctor",
     .arity = 2,
     .flags = kDirect,
     .tips = kEachNode,
     .handler = doctor,
     .since = "2.8.13",
     .summary = "Sums up the delays, with advice."},
    {.name = "latency|histogram",
     .arity = -2,
     .flags = kDirect,
     .tips = kEachNode,
     .handler = histogram,
     .since = "7.0.0",
     .summary = "Counts the calls of the named commands, or of all, by how long they took.",
     .usage = "[<command> ...]"},
    {.name = "latency|reset",
     .arity = -2,
     .flags = kDirect,
     .tips = "request_policy:all_nodes response_policy:agg_sum",
     .handler = forget_delays,
     .since = "2.8.13",
     .summary = "Forgets the delays of the named events, or of all.",
     .usage = "[<event> ...]"},
    {.name = "latency|help",
     .arity = 2,
     .flags = Flag::kLoading | Flag::kStale,
     .handler = container_help,
     .since = "2.8.13",
     .summary = "Lists these subcommands."},
    {.name = "monitor",
     .arity = 1,
     .flags = kDirect,
     .handler = monitor,
     .since = "1.0.0",
     .summary = "Starts to receive a line for each command that the server runs."},
    {.name = "lolwut",
     .arity = -1,
     .flags = Flag::kReadOnly | Flag::kFast,
     .handler = lolwut,
     .since = "5.0.0",
     .summary = "Draws a spillway, and names the version.",
     .usage = "[VERSION <version>]"},
};

}  // namespace

std::span<const CommandSpec> activity_commands() { return kCommands; }

}  // namespace spillway
