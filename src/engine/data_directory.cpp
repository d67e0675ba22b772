#include "engine/data_directory.h"

#include <fmt/core.h>

#include <limits>

#include "engine/import/staging.h"
#include "spillway/fast_random.h"
#include "storage/aof/log_recovery.h"
#include "storage/store/checkpoint_writer.h"
#include "storage/store/cursors.h"

namespace spillway {
namespace {

// Starting empty beside data that we cannot see would look like its loss.
void refuse_unknown_data(const AofDirectory& aof, const std::string& path) {
  if (aof.has_files_with_data()) {
    throw StorageError(aof.path("") +
                       " holds log files but no manifest: restore it from a backup, or set "
                       "`appendfilename` as Redis had it");
  }
  for (const char* name : {"dump.rdb", "appendonly.aof"}) {
    if (!aof.files().exists(path + "/" + name)) continue;
    throw StorageError(fmt::format(
        "{}/{} is Redis's, and has not been imported. A server whose settings name it does that",
        path, name));
  }
}

}  // namespace

// Replay numbers its objects afresh, and must not meet the pages that the last run wrote early.
void drop_early_pages(Store& store, const StoreState& state) {
  for (std::size_t type = 0; type < kTypeCount; ++type) {
    const PageId first{.object = state.next_object, .type = static_cast<ValueType>(type)};
    if (!PageCursor(Snapshot(store), first, Walk::kShort).valid()) continue;
    CheckpointWriter writer(store);
    writer.drop_objects({state.next_object, std::numeric_limits<ObjectId>::max()});
    return writer.commit_early();
  }
}

DataDirectory::DataDirectory(FileSystem& files, const std::string& path, std::size_t cache_bytes)
    : lock_(lock_data_directory(files, path)), aof_(files, path) {
  // After a kill, a name that we see and build on may not be durable yet.
  files.sync_directory(path);
  if (aof_.manifest()) files.sync_directory(aof_.path(""));
  std::optional<Lineage> lineage = identify_log(aof_);
  std::optional<StoreState> state;
  if (Store::exists(files, path)) {
    store_ = std::make_unique<Store>(files, path, cache_bytes);
    state = store_->read_state();
  }

  if (state && lineage != state->lineage) {
    throw StorageError(fmt::format("{} {}: put back the one that goes with {}/{}", aof_.path(""),
                                   lineage ? "belongs to another database" : "has no manifest",
                                   path, Store::kName));
  }
  if (state) {
    state_ = *state;
    drop_early_pages(*store_, state_);
    return;
  }

  if (!lineage) {
    refuse_unknown_data(aof_, path);
    lineage = random_seed();
    aof_.create(*lineage);
  } else if (!aof_.holds_whole_history()) {
    throw StorageError(
        fmt::format("{}/{} is missing or empty, though {} holds data: put it back, or if the log "
                    "has its base, run `spillway store rebuild`",
                    path, Store::kName, aof_.path("")));
  }
  if (!store_) store_ = std::make_unique<Store>(files, path, cache_bytes);
  state_ = {.lineage = *lineage, .position_seed = random_seed(), .log_position = {.file = 1}};
  CheckpointWriter(*store_).commit(state_);
}

}  // namespace spillway
