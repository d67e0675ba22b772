#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <future>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/settings.h"
#include "keyspace/databases.h"
#include "storage/rdb/rdb_reader.h"
#include "storage/store/bulk_writer.h"

namespace spillway::loader {

struct Loaded {
  std::map<std::string, std::string, std::less<>> aux;
  // Their sources, which are neither checked nor given to the databases.
  std::vector<std::string> libraries;
  // Those that were loaded.
  std::uint64_t keys = 0;
  std::uint64_t expired_keys = 0;
  // Collections without elements, which Redis leaves out too.
  std::uint64_t empty_keys = 0;
  // Keys, and modules' data outside keys, that `on_skip` was told of.
  std::uint64_t skipped = 0;
};

struct LoadOptions {
  // Added to each database's number. A full sync gives `Databases::size()`, for the staged ones.
  std::uint32_t database_offset = 0;
  // Keys that expire before this are left out. Not for an AOF's base or a replica.
  Expiry drop_expired_before;
  // Is told of what we cannot hold, which is then left out. Without it, that throws RdbError.
  std::function<void(const RdbRecord&)> on_skip;
  // These two are for `load_rdb`. It calls the first after each slice, and while the keys are
  // stored: it must checkpoint and spill as memory needs.
  std::function<void()> between_slices = [] {};
  std::function<void()> before_storing = [] {};
};

// Fills empty databases from an RDB, with no logging and no events. It reads the file a slice at a
// time, and then other threads put the keys straight into the store, so that they start out cold.
// It throws RdbError for a damaged file, a key that comes twice, and a database that the settings
// leave out. The caller must then flush the databases.
class RdbLoader {
 public:
  // The first three must outlive it.
  RdbLoader(RdbReader& reader, Databases& databases, const Settings& settings, LoadOptions options);
  ~RdbLoader() { cancelled_ = true; }

  // Reads whole keys: about 256 KiB of them, in the file or in memory. False once the file has
  // ended and its checksum has passed. Between calls other databases may be used, and all of them
  // sealed and spilled.
  bool read_slice();
  // Call it after the last slice, until it is true. If the store is to outlast a crash, a
  // checkpoint that was sealed after that slice must have landed, so that a start drops the keys.
  bool store_keys(std::chrono::milliseconds patience);
  Loaded& loaded() { return loaded_; }

 private:
  struct Target {
    Keyspace* keyspace = nullptr;
    KeyCounts counts;
  };

  void load_record(const RdbRecord& record);
  void load_key(const RdbRecord& key);
  Target& target_of(const RdbRecord& key);
  void skip(const RdbRecord& record);

  RdbReader& reader_;
  Databases& databases_;
  const Settings& settings_;
  const LoadOptions options_;
  Loaded loaded_;
  // By the number of the database in the file.
  std::map<std::uint64_t, Target> targets_;
  BulkWriter writer_;
  std::atomic<bool> cancelled_ = false;
  std::future<std::optional<BulkWriter::Repeat>> stored_;
};

// All of it.
Loaded load_rdb(RdbReader& reader, Databases& databases, const Settings& settings,
                const LoadOptions& options);

}  // namespace spillway::loader
