#pragma once

#include <absl/functional/function_ref.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "spillway/value.h"
#include "storage/file/file_system.h"
#include "storage/store/store_state.h"

namespace spillway {

class Database;
class Snapshot;

struct HeadQuery {
  KeyspaceId keyspace = 0;
  PlacedName key;
  // Whose family to ask first.
  ValueType expected = ValueType::kString;
};

struct PageId {
  ObjectId object = 0;
  PageNumber number = 0;
  // Whose family holds it.
  ValueType type = ValueType::kString;

  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the compiler's own comparison with 0 for one.
  auto operator<=>(const PageId&) const = default;
};

// For a page that a tree leads to, but the store lacks.
StorageError missing_page(const PageId& page);

// That a key needs attention at a time. See Head.
struct ExpiryRecord {
  UnixMillis due;
  std::string_view name;
  ValueType type = ValueType::kString;
  bool simple = true;
};

// Every key, as of the last checkpoint. A name has one head, in the family of its type.
// CheckpointWriter changes it, and the cursors walk it. Any thread may call.
// Failures throw StorageError.
class Store {
 public:
  static constexpr std::string_view kName = "store";

  struct Usage {
    std::array<std::uint64_t, kTypeCount> type_bytes{};
    std::uint64_t total_bytes = 0;
    // Indexes and filters, which reads need in the block cache.
    std::uint64_t metadata_bytes = 0;
    // In the family of keys that has the most. A read may have to ask each.
    std::size_t sorted_runs = 0;
  };

  // Of keys that are read together. Dense ones are in order, and a few blocks apart on the disk.
  enum class Spacing : std::uint8_t { kScattered, kDense };

  static bool exists(FileSystem& files, const std::string& data_directory);

  // Creates it if it is missing.
  Store(FileSystem& files, const std::string& data_directory, std::size_t cache_bytes);
  ~Store();

  // Nothing before the first checkpoint.
  std::optional<StoreState> read_state() const;

  // Calls `found` for those of `keys` that exist, in any order. Their reads from the disk overlap.
  // A key that a checkpoint changes meanwhile may be missed: callers know such keys from memory.
  void read_heads(std::span<const HeadQuery> keys,
                  absl::FunctionRef<void(std::size_t index, const Head& head)> found,
                  Spacing spacing = Spacing::kScattered) const;

  using FoundPage = absl::FunctionRef<void(std::size_t index, std::string_view bytes)>;
  // The same for pages. Without a snapshot, it reads the store as it is now.
  void read_pages(std::span<const PageId> pages, FoundPage found,
                  const Snapshot* snapshot = nullptr) const;
  // Reads only those that take no waiting for the disk, and starts the disk on the rest.
  void read_cached_pages(std::span<const PageId> pages, FoundPage found) const;

  Usage usage() const;
  std::size_t cached_bytes() const;
  void resize_cache(std::size_t bytes);

  // Where it lives, which is the place for large temporary files too.
  FileSystem& files() const;
  const std::string& path() const;
  Database& database() const { return *database_; }

 private:
  std::unique_ptr<Database> database_;
};

}  // namespace spillway
