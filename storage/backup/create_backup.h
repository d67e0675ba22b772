#pragma once

#include <cstdint>
#include <optional>

#include "storage/backup/still_directory.h"
#include "storage/backup/vault.h"

namespace spillway {

struct BackupOrder {
  // The source holds every change up to this time.
  UnixMillis time;
  // Where a pinned copy's last incr file ends. The server goes on writing after that.
  std::optional<std::uint64_t> log_end;
  // Without it, the base and the incr files before the store's position are left out.
  bool history = true;
  OnBytes on_bytes;
};

// Copies what the vault lacks, and checks all that it copies. A failure throws StorageError.
BackupRecord create_backup(StillDirectory& source, Vault& vault, const BackupOrder& order);

}  // namespace spillway
