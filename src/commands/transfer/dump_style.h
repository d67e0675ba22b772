#pragma once

#include "config/settings.h"
#include "storage/rdb/rdb_writer.h"

namespace spillway {

// Of the payloads that DUMP replies and MIGRATE sends.
inline RdbStyle dump_style(const Settings& settings) {
  return {.compresses = settings.rdb_compression, .keeps_active_times = true};
}

}  // namespace spillway
