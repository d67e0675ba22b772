#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "config/settings.h"
#include "keyspace/databases.h"
#include "storage/rdb/rdb_reader.h"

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
  // For `load_rdb`, which calls it after each slice. It must checkpoint and spill as memory needs.
  std::function<void(const Loaded& so_far)> between_keys;
};

// Fills empty databases from an RDB, with no logging and no events, a slice at a time. It throws
// RdbError for a damaged file, a key that comes twice, and a database that the settings leave out.
// What it has loaded by then stays, for the caller to drop.
class RdbLoader {
 public:
  // The first three must outlive it.
  RdbLoader(RdbReader& reader, Databases& databases, const Settings& settings, LoadOptions options);

  // Loads whole keys: about 256 KiB of them, in the file or in memory. False once the file has
  // ended and its checksum has passed. Between calls the databases may be used, sealed and spilled.
  bool load_slice();
  Loaded& loaded() { return loaded_; }

 private:
  void load_record(const RdbRecord& record);
  void load_key(const RdbRecord& key);
  void skip(const RdbRecord& record);

  RdbReader& reader_;
  Databases& databases_;
  const Settings& settings_;
  const LoadOptions options_;
  Loaded loaded_;
};

// All the slices.
Loaded load_rdb(RdbReader& reader, Databases& databases, const Settings& settings,
                const LoadOptions& options);

}  // namespace spillway::loader
