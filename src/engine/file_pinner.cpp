#include "engine/file_pinner.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <chrono>
#include <utility>

#include "spillway/fast_random.h"
#include "storage/backup/pinned_copy.h"
#include "storage/file/whole_files.h"

namespace spillway {
namespace {

constexpr std::string_view kFolderPrefix = "spillway.pinned-";

}  // namespace

FilePinner::FilePinner(Parts parts) : parts_(std::move(parts)) { delete_folders(); }

FilePinner::~FilePinner() {
  stopping_ = true;
  worker_.stop();
  if (ever_pinned_) delete_folders();
}

std::optional<PinControl::Pinned> FilePinner::pin(std::uint64_t client) {
  tick();
  if (holder_ && holder_ != client) throw CommandError("ERR another client's backup is under way");
  if (!outcome_.valid()) start(client);
  if (outcome_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return std::nullopt;
  try {
    return outcome_.get();
  } catch (const StorageError& error) {
    release();
    throw CommandError(fmt::format("ERR {}", error.what()));
  }
}

void FilePinner::tick() {
  if (!holder_) return;
  Session* const session = parts_.sessions.find(*holder_);
  if (session == nullptr) return release();
  // It says nothing while it copies, but must not be taken for idle.
  session->active_at = parts_.clock.now();
}

void FilePinner::start(std::uint64_t client) {
  holder_ = client;
  ever_pinned_ = true;
  outcome_ = worker_.run([this] {
    delete_folders();
    const std::string folder = fmt::format("{}{:016x}", kFolderPrefix, random_seed());
    return Pinned{folder, make_pinned_copy(parts_.directory.store(), parts_.directory.aof(),
                                           parts_.log, parts_.path + "/" + folder, stopping_)};
  });
  worker_.post([this] { parts_.mailbox.wake(); });
}

void FilePinner::release() {
  holder_.reset();
  outcome_ = {};
  worker_.post([this] { delete_folders(); });
}

void FilePinner::delete_folders() const {
  FileSystem& files = parts_.directory.aof().files();
  try {
    for (const std::string& name : files.list(parts_.path)) {
      if (name.starts_with(kFolderPrefix)) remove_tree(files, parts_.path + "/" + name);
    }
  } catch (const StorageError& error) {
    spdlog::warn("The files that were pinned for a backup stay until the next one: {}",
                 error.what());
  }
}

}  // namespace spillway
