#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "commands/activity/activity.h"
#include "commands/replication/replication_control.h"

namespace spillway {

// A copy of what INFO reports, which any thread may read.
struct Observation {
  // The text of the sections whose fields each hold one figure.
  std::string info;
  std::map<std::string_view, CommandStatistics> commands;
  bool tracks_latency = false;
  ErrorCounts::ByCode errors;
  ReplicationStatus replication;
};

}  // namespace spillway
