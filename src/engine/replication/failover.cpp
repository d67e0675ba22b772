// FAILOVER: writes pause until a replica has them all, and then it and we change roles.

#include <spdlog/spdlog.h>

#include <algorithm>

#include "engine/components.h"
#include "engine/replication/replication.h"

namespace spillway {
namespace {

Endpoint endpoint_of(const Replica& replica) { return {replica.traits.host, replica.traits.port}; }

}  // namespace

void Replication::start_failover(const FailoverOrder& order) {
  if (failover_) throw CommandError("ERR FAILOVER already in progress.");
  if (follower_) throw CommandError("ERR FAILOVER is not valid when server is a replica.");
  if (replicas_.all().empty()) throw CommandError("ERR FAILOVER requires connected replicas.");
  if (order.forced && (!order.deadline || !order.target)) {
    throw CommandError(
        "ERR FAILOVER with force option requires both a timeout and target HOST and IP.");
  }
  if (order.target) {
    const auto target = std::ranges::find(replicas_.all(), *order.target, endpoint_of);
    if (target == replicas_.all().end())
      throw CommandError("ERR FAILOVER target HOST and PORT is not a replica.");
    if (target->stage != Replica::Stage::kOnline)
      throw CommandError("ERR FAILOVER target replica is not online.");
  }
  failover_ = {order};
  parts_.admission.failing_over = true;
}

void Replication::abort_failover(std::string_view reason) {
  if (!failover_) throw CommandError("ERR No failover in progress.");
  spdlog::warn("FAILOVER has not happened: {}", reason);
  if (failover_->handed_over) change_role(std::nullopt, false);
  end_failover();
}

void Replication::advance_failover() {
  if (failover_->handed_over) {
    if (follower_->agreed() || follower_->stage() == Follower::Stage::kSyncs) return end_failover();
    if (!follower_->failure().empty()) abort_failover(follower_->failure());
    return;
  }

  const FailoverOrder& order = failover_->order;
  parts_.committer.submit();
  const auto heir = std::ranges::find_if(replicas_.all(), [&](const Replica& replica) {
    return replica.stage == Replica::Stage::kOnline && replica.acknowledged == history_.offset() &&
           (!order.target || endpoint_of(replica) == order.target);
  });
  const bool late = order.deadline && parts_.clock.now() >= *order.deadline;
  if (heir != replicas_.all().end() || (late && order.forced)) {
    failover_->handed_over = true;
    change_role(order.target ? *order.target : endpoint_of(*heir), true);
  } else if (late) {
    abort_failover("no replica has caught up in time");
  }
}

void Replication::end_failover() {
  failover_.reset();
  parts_.admission.failing_over = false;
}

}  // namespace spillway
