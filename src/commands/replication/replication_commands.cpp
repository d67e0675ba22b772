#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <chrono>

#include "commands/command_context.h"
#include "commands/families.h"
#include "commands/option_parser.h"
#include "commands/replication/replication_control.h"
#include "commands/server_control.h"

namespace spillway {
namespace {

constexpr IntegerRange kPorts = {0, 65535};

ReplicationControl& replication(CommandContext& ctx) { return ctx.server().replication(); }

// It will stand in INFO and in the config file.
std::string to_host(std::string_view word) {
  const auto allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view(".-_:%").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (word.empty() || word.size() > 255 || !std::ranges::all_of(word, allowed)) {
    throw CommandError("ERR Invalid host name or address");
  }
  return std::string(word);
}

void replicaof(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  if (ctx.session().role == Role::kReplica || ctx.session().role == Role::kPrimary) {
    throw CommandError("ERR Command is not valid when client is a replica.");
  }
  std::optional<Endpoint> primary;
  if (!args.is(1, "no") || !args.is(2, "one")) {
    const auto port =
        static_cast<std::uint16_t>(args.integer(2, kPorts, "ERR Invalid master port"));
    primary = {to_host(args.bytes(1)), port};
  }
  if (primary && primary == ctx.settings().replicaof && !replication(ctx).has_given_up()) {
    return ctx.reply().status("OK Already connected to specified master");
  }
  replication(ctx).follow(primary);
  ctx.reply().ok();
}

void sync(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  if (ctx.session().role != Role::kNormal) return;
  if (args.size() == 1) return replication(ctx).add_replica(ctx.session(), std::nullopt);
  // It names the next byte, counting from 1.
  const ReplicationPoint known{std::string(args.bytes(1)),
                               static_cast<std::uint64_t>(args.integer(2)) - 1};
  if (args.size() > 3 && args.is(3, "failover")) replication(ctx).take_over(known.id);
  replication(ctx).add_replica(ctx.session(), known);
}

// Neither gets a reply.
bool take_acknowledgement(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  const auto offset_at = [&](std::size_t index) {
    return static_cast<std::uint64_t>(
        std::max<std::int64_t>(parse_integer(args.bytes(index)).value_or(0), 0));
  };
  if (args.is(1, "getack")) {
    if (ctx.session().role == Role::kPrimary) replication(ctx).acknowledge();
    return true;
  }
  if (!args.is(1, "ack")) return false;
  replication(ctx).note_acknowledgement(ctx.session(), offset_at(2),
                                        args.size() > 4 && args.is(3, "fack") ? offset_at(4) : 0);
  return true;
}

void replconf(CommandContext& ctx) {
  using Program = ReplicaTraits::Program;
  const Arguments& args = ctx.args();
  if (args.size() % 2 == 0) throw CommandError(errors::kSyntax);
  if (args.size() > 1 && take_acknowledgement(ctx)) return;
  ReplicaTraits& traits = replication(ctx).traits_of(ctx.session());
  for (std::size_t index = 1; index < args.size(); index += 2) {
    const std::string_view value = args.bytes(index + 1);
    if (args.is(index, "listening-port")) {
      traits.port = static_cast<std::uint16_t>(to_integer(value, kPorts));
    } else if (args.is(index, "ip-address")) {
      traits.host = to_host(value);
    } else if (args.is(index, "rdb-only")) {
      traits.wants_only_file = to_integer(value, {0, 1}) == 1;
    } else if (args.is(index, "version")) {
      // Redis sends none, and Spillway one for Valkey's sake.
      if (traits.program == Program::kRedis) traits.program = Program::kValkey;
    } else if (args.is(index, "capa")) {
      if (args.is(index + 1, "spillway")) traits.program = Program::kSpillway;
    } else {
      throw CommandError(
          fmt::format("ERR Unrecognized REPLCONF option: {}", errors::excerpt(args.bytes(index))));
    }
  }
  ctx.reply().ok();
}

void role(CommandContext& ctx) {
  ReplicationStatus status = replication(ctx).status();
  resp::ReplyWriter& reply = ctx.reply();
  if (status.primary) {
    reply.array(5);
    reply.bulk("slave");
    reply.bulk(status.primary->endpoint.host);
    reply.integer(status.primary->endpoint.port);
    reply.bulk(status.primary->stage);
    return status.primary->stage == "connected" ? reply.count(status.offset) : reply.integer(-1);
  }
  std::erase_if(status.replicas, [](const auto& replica) { return replica.stage != "online"; });
  reply.array(3);
  reply.bulk("master");
  reply.count(status.offset);
  reply.array(status.replicas.size());
  for (const ReplicationStatus::Replica& replica : status.replicas) {
    reply.array(3);
    reply.bulk(replica.endpoint.host);
    reply.bulk(std::to_string(replica.endpoint.port));
    reply.bulk(std::to_string(replica.offset));
  }
}

void failover(CommandContext& ctx) {
  if (ctx.args().size() == 2 && ctx.args().is(1, "abort")) {
    replication(ctx).abort_failover("it was aborted");
    return ctx.reply().ok();
  }
  FailoverOrder order;
  parse_options<Repeats::kRefused>(ctx.args(), 1, [&](OptionParser& option) {
    if (!order.deadline && option.keyword("timeout", 1)) {
      const std::chrono::milliseconds timeout(to_integer(option.take()));
      if (timeout.count() <= 0) throw CommandError("ERR FAILOVER timeout must be greater than 0");
      order.deadline = ctx.unit().now() + std::min(timeout, UnixMillis::max() - ctx.unit().now());
    } else if (!order.target && option.keyword("to", 2)) {
      const std::string_view host = option.take();
      order.target = {std::string(host),
                      static_cast<std::uint16_t>(to_integer(option.take(), kPorts))};
    } else {
      return option.flag("force", order.forced);
    }
    return true;
  });
  replication(ctx).start_failover(order);
  ctx.reply().ok();
}

constexpr Flag kAdministration = Flag::kAdmin | Flag::kNoScript;
constexpr Flag kSyncing = kAdministration | Flag::kNoAsyncLoading | Flag::kNoMulti;

constexpr CommandSpec kCommands[] = {
    {.name = "replicaof",
     .arity = 3,
     .flags = kAdministration | Flag::kStale | Flag::kNoAsyncLoading,
     .handler = replicaof,
     .since = "5.0.0",
     .summary = "Makes this server a copy of another, or a primary again.",
     .usage = "<<host> <port>|NO ONE>"},
    {.name = "slaveof",
     .arity = 3,
     .flags = kAdministration | Flag::kStale | Flag::kNoAsyncLoading,
     .handler = replicaof,
     .since = "1.0.0",
     .summary = "An older name for REPLICAOF.",
     .usage = "<<host> <port>|NO ONE>"},
    {.name = "sync",
     .arity = 1,
     .flags = kSyncing,
     .handler = sync,
     .since = "1.0.0",
     .summary = "Asks for all the data, and then for every write."},
    {.name = "psync",
     .arity = -3,
     .flags = kSyncing,
     .handler = sync,
     .since = "2.8.0",
     .summary = "Asks for the writes from an offset on, or failing that for all the data.",
     .usage = "<replicationid> <offset>"},
    {.name = "replconf",
     .arity = -1,
     .flags = kAdministration | Flag::kLoading | Flag::kStale | Flag::kAllowBusy,
     .handler = replconf,
     .since = "3.0.0",
     .summary = "Tells a primary about its replica.",
     .usage = "[<option> <value> ...]"},
    {.name = "role",
     .arity = 1,
     .flags = Flag::kNoScript | Flag::kLoading | Flag::kStale | Flag::kFast,
     .acl = Acl::kAdmin | Acl::kDangerous,
     .handler = role,
     .since = "2.8.12",
     .summary = "Tells whether this server is a primary or a replica, and how far each is."},
    {.name = "failover",
     .arity = -1,
     .flags = kAdministration | Flag::kStale,
     .handler = failover,
     .since = "6.2.0",
     .summary = "Changes roles with a replica, and loses no write.",
     .usage = "[TO <host> <port> [FORCE]] [ABORT] [TIMEOUT <milliseconds>]"},
};

}  // namespace

std::span<const CommandSpec> replication_commands() { return kCommands; }

}  // namespace spillway
