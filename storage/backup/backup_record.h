#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "spillway/clock.h"
#include "storage/format.h"

namespace spillway {

// Is told of some more bytes that a job has got through, perhaps on another thread, while the job's
// own waits. It must not throw.
using OnBytes = std::function<void(std::uint64_t bytes)>;

// A file of a vault is missing, or is not what was put there.
class VaultDamage : public StorageError {
 public:
  using StorageError::StorageError;
};

// The start of an incr file, up to the end of a commit or of its header.
struct KeptIncr {
  std::uint64_t sequence = 0;
  // Tells it from the file of the same number in a history that has forked.
  std::uint64_t salt = 0;
  std::uint64_t bytes = 0;
};

struct KeptBase {
  std::uint64_t bytes = 0;
  std::uint64_t hash = 0;
  // The first time at which the data is known to have been this.
  UnixMillis since;
};

struct KeptStore {
  // Its number in RocksDB's BackupEngine.
  std::uint32_t number = 0;
  std::uint64_t bytes = 0;
  std::uint64_t keys = 0;
  // In one of the backup's incr files.
  LogPosition position;
  UnixMillis since;
};

// What one backup consists of. See docs/backup.md.
struct BackupRecord {
  std::uint64_t id = 0;
  Lineage lineage = 0;
  // The data had no later change by this time.
  UnixMillis time;
  // What it added to the vault.
  std::uint64_t copied_bytes = 0;
  KeptStore store;
  // The data as of the start of the first incr file.
  std::optional<KeptBase> base;
  // At least one, and without a gap: they come from one manifest.
  std::vector<KeptIncr> incrs;

  // Null if it has none of that number.
  const KeptIncr* incr(std::uint64_t sequence) const;
  std::uint64_t total_bytes() const;

  std::string format() const;
  // Throws VaultDamage, or StorageError for a newer format. `path` is for those.
  static BackupRecord parse(std::string_view text, const std::string& path);
};

}  // namespace spillway
