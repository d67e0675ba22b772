#include "engine/saving.h"

#include <absl/cleanup/cleanup.h>

#include <utility>

#include "engine/components.h"
#include "engine/log_runner.h"
#include "loader/load_rdb.h"

namespace spillway {

void save_now(Components& parts) {
  parts.saver.cancel();
  parts.saver.request(/*awaited=*/true);
  parts.checkpointer.checkpoint_everything();
  parts.saver.finish();
  if (parts.saver.last_failed()) throw StorageError(parts.saver.last_failure());
}

// Overdue keys are loaded too, so the data stays what the log makes it, and nothing is logged.
void save_and_reload(Components& parts) {
  Databases& databases = parts.databases;
  const auto count = static_cast<std::uint32_t>(databases.size());
  if (databases.has_staged()) throw StorageError("a full sync is under way");
  save_now(parts);

  const absl::Cleanup drop_staged = [&] { databases.drop_staged(); };
  const auto keep_within_memory = [&] {
    if (parts.checkpointer.load() >= kCheckpointLoad) parts.checkpointer.checkpoint_everything();
    relieve_memory(databases, parts.budget, parts.clock.instant());
  };
  const auto checkpoint = [&] {
    parts.snapshots.request([](const Snapshot&, const StoreState&) {});
    parts.checkpointer.checkpoint_everything();
  };
  const std::string path = parts.settings.dir + "/" + parts.settings.dbfilename;
  const std::unique_ptr<File> file = parts.files.open(path, OpenMode::kRead);
  RdbReader reader(*file, path);
  loader::Loaded loaded = loader::load_rdb(reader, databases, parts.settings,
                                           {.database_offset = count,
                                            .between_slices = keep_within_memory,
                                            .before_storing = checkpoint});
  for (std::uint32_t index = 0; index < count; ++index) databases.swap(index, count + index);
  databases.libraries =
      std::make_shared<const std::vector<std::string>>(std::move(loaded.libraries));
  databases.drop_staged();
  parts.warmer.restart();
}

}  // namespace spillway
