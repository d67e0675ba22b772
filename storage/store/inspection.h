#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "storage/store/store.h"

// The store as its tools see it. Failures throw StorageError.
namespace spillway {

struct StoredFamily {
  std::string name;
  std::uint64_t bytes = 0;
  // With those that later ones replace or delete.
  std::uint64_t records = 0;
  std::uint64_t sorted_runs = 0;
  std::vector<std::string> table_paths;
};

std::vector<StoredFamily> list_families(const Store& store);

// Checks the checksum of every block of an SST file, and returns what is wrong.
std::optional<std::string> check_table(const Store& store, const std::string& path);

// The keyspace that the store notes for an object.
std::optional<KeyspaceId> owner_of(const Store& store, ObjectId object);

}  // namespace spillway
