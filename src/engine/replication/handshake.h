#pragma once

#include <memory>

#include "config/settings.h"
#include "engine/replication/primary_connection.h"
#include "storage/file/file_system.h"
#include "storage/store/store_state.h"

namespace spillway {

// What a replica comes to its primary with.
struct Offer {
  // With `replicaof` set.
  Settings settings;
  // Without an id if it has no history.
  ReplicationPoint known;
  // The other is our replica until now, and is to take over.
  bool hands_over = false;
};

// Where the stream that follows starts.
struct Agreement {
  ReplicationPoint point;
  // For a full sync: the data up to there, as an RDB.
  std::unique_ptr<File> file;
};

// Connects, and receives all that comes before the stream. Throws NetworkError or StorageError.
Agreement shake_hands(PrimaryConnection& primary, const Offer& offer, FileSystem& files);

}  // namespace spillway
