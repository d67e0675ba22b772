#include "tools/spillway/aof_repair.h"

#include <filesystem>

#include "storage/aof/aof_directory.h"
#include "storage/file/directory_lock.h"
#include "storage/file/file_appender.h"
#include "storage/file/file_window.h"
#include "storage/file/open_writers.h"
#include "storage/file/whole_files.h"
#include "storage/store/store.h"

namespace spillway::tool {
namespace {

namespace fs = std::filesystem;

constexpr const char* kInUse = "a server is writing to the file: stop it";

// It goes by their look, since the file's header, without which none proves itself, may be lost.
bool holds_commits(FileWindow& window, std::uint64_t offset) {
  constexpr std::string_view kMark = CommitTrailer::kPrefix;
  while (offset + kMark.size() <= window.size()) {
    const std::string_view bytes = window.view(offset, kMark.size());
    if (bytes.find(kMark) != std::string_view::npos) return true;
    offset += bytes.size() - kMark.size() + 1;
  }
  return false;
}

std::string keep_tail(FileSystem& files, FileWindow& window, std::uint64_t offset) {
  std::string path = unused_path(files, window.path() + ".cut.");
  FileAppender kept(files.open(path, OpenMode::kReplace));
  while (offset + kept.size() < window.size()) kept.append(window.view(offset + kept.size(), 1));
  kept.sync();
  return path;
}

}  // namespace

AofRepair::AofRepair(const AofLayout& layout)
    : file_(layout.files.back()),
      folder_(fs::canonical(file_.path).parent_path()),
      // Not the canonical folder's parent, since the folder may be a link to another disk.
      data_directory_(fs::absolute(file_.path).lexically_normal().parent_path().parent_path()),
      lock_(lock_if_stopped(posix_file_system(), data_directory_,
                            "stop the server before fixing its log")) {}

AofRepair::Cut AofRepair::cut(const AofFault& fault, bool torn_commit,
                              bool may_discard_acknowledged) const {
  FileSystem& files = posix_file_system();
  if (is_open_for_writing(file_.path)) throw StorageError(kInUse);
  if (!fault.in_last_file) {
    throw StorageError("later files build on what would be cut: restore this one from a backup");
  }
  if (file_.base && fault.offset == 0) {
    throw StorageError("nothing in the file is sound, so it may be no AOF at all");
  }
  FileWindow window(files, file_.path);
  refuse_if_store_is_ahead(fault.offset);
  if (!torn_commit && !may_discard_acknowledged && holds_commits(window, fault.offset)) {
    throw StorageError(
        "cutting here would lose writes that Spillway acknowledged: restore from a backup, or add "
        "--discard-acknowledged");
  }

  Cut cut{window.size() - fault.offset, keep_tail(files, window, fault.offset)};
  files.sync_directory(folder_);
  const std::unique_ptr<File> log = files.open(file_.path, OpenMode::kUpdate);
  if (log->size() != file_.size) throw StorageError(kInUse);
  log->truncate(fault.offset);
  log->sync();
  return cut;
}

// Such a store has the commits, and would not start beside a log that lacks them.
void AofRepair::refuse_if_store_is_ahead(std::uint64_t offset) const {
  FileSystem& files = posix_file_system();
  if (file_.base || !Store::exists(files, data_directory_)) return;
  const std::optional<StoreState> state = Store(files, data_directory_, 2 * kMiB).read_state();
  if (!state || state->log_position.offset <= offset) return;
  if (fs::path(file_.path).filename() != AofDirectory::incr_name(state->log_position.file)) return;
  throw StorageError(
      "the store holds what is damaged here, so nothing need be lost: start the server, and send "
      "it BGREWRITEAOF");
}

}  // namespace spillway::tool
