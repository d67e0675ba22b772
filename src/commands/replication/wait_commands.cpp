// Commands that wait for a connection's writes to reach the disk, or replicas.

#include <utility>

#include "commands/blocking.h"
#include "commands/families.h"
#include "commands/replication/replication_control.h"
#include "commands/server_control.h"

namespace spillway {
namespace {

using Reach = ReplicationControl::Reach;

Reach reach(CommandContext& ctx) {
  return ctx.server().replication().reach_of(ctx.session().written_commit);
}

// False where it may not.
bool block(CommandContext& ctx, std::optional<UnixMillis> deadline, bool for_replicas) {
  if (!ctx.may_block()) return false;
  ctx.server().replication().hasten(ctx.session().written_commit, for_replicas);
  ctx.block({.polled = true, .deadline = deadline});
  return true;
}

void wait(CommandContext& ctx) {
  if (ctx.settings().replicaof) {
    throw CommandError(
        "ERR WAIT cannot be used with replica instances. Please also note that since Redis 4.0 if "
        "a replica is configured to be writable (which is not the default) writes to replicas are "
        "just local and are not propagated.");
  }
  const std::int64_t wanted = ctx.args().integer(1);
  const auto deadline = deadline_after_milliseconds(ctx, ctx.args().bytes(2));
  const std::size_t replicas = reach(ctx).replicas;
  if (std::cmp_less(replicas, wanted) && block(ctx, deadline, true)) return;
  ctx.reply().count(replicas);
}

void waitaof(CommandContext& ctx) {
  const bool local = ctx.args().integer(1, {0, 1}) == 1;
  const std::int64_t wanted =
      ctx.args().integer(2, {.min = 0}, "ERR value is out of range, must be positive");
  const auto deadline = deadline_after_milliseconds(ctx, ctx.args().bytes(3));
  if (ctx.settings().replicaof) {
    throw CommandError(
        "ERR WAITAOF cannot be used with replica instances. Please also note that writes to "
        "replicas are just local and are not propagated.");
  }
  const Reach now = reach(ctx);
  const bool enough = (now.synced || !local) && std::cmp_greater_equal(now.synced_replicas, wanted);
  if (!enough && block(ctx, deadline, wanted > 0)) return;
  ctx.reply().array(2);
  ctx.reply().integer(now.synced ? 1 : 0);
  ctx.reply().count(now.synced_replicas);
}

constexpr std::string_view kLeastOfShards = "request_policy:all_shards response_policy:agg_min";

constexpr CommandSpec kCommands[] = {
    {.name = "wait",
     .arity = 3,
     .flags = Flag::kBlocking,
     .acl = Acl::kConnection,
     .tips = kLeastOfShards,
     .handler = wait,
     .since = "3.0.0",
     .summary = "Waits until some replicas have this connection's writes.",
     .usage = "<numreplicas> <timeout>"},
    {.name = "waitaof",
     .arity = 4,
     .flags = Flag::kBlocking,
     .acl = Acl::kConnection,
     .tips = kLeastOfShards,
     .handler = waitaof,
     .since = "7.2.0",
     .summary = "Waits until this connection's writes are on the disk, here or on some replicas.",
     .usage = "<numlocal> <numreplicas> <timeout>"},
};

}  // namespace

std::span<const CommandSpec> wait_commands() { return kCommands; }

}  // namespace spillway
