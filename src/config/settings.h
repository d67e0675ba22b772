#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "spillway/fsync_policy.h"

namespace spillway {

// Orders of spilling. None of them drops a key.
enum class MemoryPolicy : std::uint8_t {
  kVolatileLru,
  kVolatileLfu,
  kVolatileRandom,
  kVolatileTtl,
  kVolatileLrm,
  kAllKeysLru,
  kAllKeysLfu,
  kAllKeysRandom,
  kAllKeysLrm,
  kNoEviction,
};

enum class DebugAccess : std::uint8_t { kNo, kYes, kLocal };
enum class LogLevel : std::uint8_t { kDebug, kVerbose, kNotice, kWarning, kNothing };

// The value of every setting. Their names, defaults and ranges are in the table of settings.
// Only the executor thread may touch the server's copy.
struct Settings {
  std::vector<std::string> bind;
  std::uint16_t port{};
  bool protected_mode{};
  int tcp_backlog{};
  int tcp_keepalive_seconds{};
  std::uint64_t maxclients{};
  std::uint64_t proto_max_bulk_bytes{};
  std::uint64_t client_query_buffer_bytes{};

  std::string dir;
  std::string logfile;
  LogLevel loglevel{};
  std::uint32_t databases{};
  DebugAccess enable_debug_command{};

  // 0 stands for half of the machine's or container's memory.
  std::uint64_t maxmemory_bytes{};
  MemoryPolicy maxmemory_policy{};
  std::uint32_t maxmemory_samples{};
  std::uint32_t lfu_log_factor{};
  std::uint32_t lfu_decay_minutes{};
  std::uint32_t fetch_threads{};

  // Up to which sizes a collection has the encoding, and so the order, of Redis's small forms.
  std::uint64_t hash_max_listpack_entries{};
  std::uint64_t hash_max_listpack_value_bytes{};
  std::uint64_t set_max_intset_entries{};
  std::uint64_t set_max_listpack_entries{};
  std::uint64_t set_max_listpack_value_bytes{};
  std::uint64_t zset_max_listpack_entries{};
  std::uint64_t zset_max_listpack_value_bytes{};
  int list_max_listpack_size{};
  std::uint64_t hll_sparse_max_bytes{};
  std::uint64_t stream_node_max_entries{};
  std::uint64_t stream_node_max_bytes{};
  std::uint32_t stream_idmp_duration_seconds{};
  std::uint32_t stream_idmp_maxsize{};

  bool appendonly{};
  FsyncPolicy appendfsync{};
  std::uint32_t auto_aof_rewrite_percentage{};
  std::uint64_t auto_aof_rewrite_min_bytes{};
  std::uint32_t checkpoint_replay_seconds{};
};

}  // namespace spillway
