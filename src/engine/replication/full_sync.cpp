#include "engine/replication/full_sync.h"

#include <set>
#include <string>
#include <utility>

#include "keyspace/unit.h"

namespace spillway {

FullSync::FullSync(const Parts& parts, Agreement agreement)
    : parts_(parts),
      agreement_(std::move(agreement)),
      reader_(*agreement_.file, "the primary's data"),
      loader_(reader_, parts.databases, parts.settings,
              {.database_offset = parts.settings.databases}) {}

bool FullSync::advance() {
  if (!reading_) return *settled_ && loader_.store_keys(std::chrono::milliseconds(0));
  reading_ = loader_.read_slice();
  if (reading_) return false;
  file_freed_ = std::async([this] { agreement_.file->truncate(0); });
  parts_.snapshots.request(
      [settled = settled_](const Snapshot&, const StoreState&) { *settled = true; });
  return false;
}

std::uint64_t FullSync::publish() {
  loader::Loaded& loaded = loader_.loaded();
  const std::int64_t database = parse_integer(loaded.aux["repl-stream-db"]).value_or(0);
  if (database >= parts_.settings.databases) reader_.fail("it is in a database beyond `databases`");
  agreement_.point.database = static_cast<std::uint32_t>(std::max<std::int64_t>(database, 0));

  // From here on no log claims to hold all the data, until a new base has been written.
  parts_.rewriter.cancel();
  start_log_afresh();
  try {
    Unit unit(parts_.databases, nullptr, {});
    const std::uint32_t count = parts_.settings.databases;
    std::set<std::uint32_t> used;
    for (const std::uint32_t index : parts_.databases.in_use()) used.insert(index % count);
    for (const std::uint32_t index : used) unit.swap_databases(index, count + index);
    parts_.databases.drop_staged();
    unit.note_replacement();
    unit.set_libraries(
        std::make_shared<const std::vector<std::string>>(std::move(loaded.libraries)));
    parts_.history.replace(agreement_.point);
    start_log_afresh();
  } catch (const StorageError& error) {
    // Later commits would be replayed on the old data.
    halt(std::string("a full sync could not be stored: ") + error.what());
  }
  parts_.warmer.restart();
  return loaded.keys;
}

void FullSync::start_log_afresh() const {
  // The base goes first, or a crash could leave a log that seems whole and leads to the old data.
  parts_.aof.trim(parts_.aof.manifest()->incrs.front().sequence);
  const auto file = std::make_shared<std::uint64_t>();
  parts_.snapshots.request(
      [file](const Snapshot&, const StoreState& state) { *file = state.log_position.file; },
      LogCut::kAtNewFile);
  parts_.checkpointer.checkpoint_everything();
  parts_.aof.trim(*file);
}

}  // namespace spillway
