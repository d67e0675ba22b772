#include "engine/import/staging.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <optional>
#include <utility>

#include "spillway/error.h"
#include "spillway/text.h"
#include "storage/file/whole_files.h"

namespace spillway {
namespace {

constexpr const char* kStagingName = "spillway.importing";
constexpr const char* kPlanName = "plan";

std::string join(const std::string& directory, const std::string& name) {
  return directory + "/" + name;
}

// The moves that publish an import. Each is durable before the next, and any may be done already.
class Plan {
 public:
  // Nothing if the import was still being built.
  static std::optional<Plan> read(FileSystem& files, const std::string& directory) {
    const std::string path = join(join(directory, kStagingName), kPlanName);
    const std::optional<std::string> text = read_small_file(files, path);
    if (!text) return std::nullopt;
    const std::optional<std::vector<std::string>> names = split_words(*text);
    if (!names || names->empty()) throw StorageError(path + " is damaged");
    return Plan(files, directory, names->front(), {names->begin() + 1, names->end()});
  }

  Plan(FileSystem& files, const std::string& directory, const std::string& aside_name,
       std::vector<std::string> displaced)
      : files_(files),
        directory_(directory),
        staging_(join(directory, kStagingName)),
        aside_name_(aside_name),
        aside_(join(directory, aside_name)),
        displaced_(std::move(displaced)) {}

  void write() const {
    std::string text = quote(aside_name_);
    for (const std::string& name : displaced_) text += " " + quote(name);
    replace_small_file(files_, staging_, kPlanName, text);
    files_.sync_directory(directory_);
  }

  // Until its first move, Redis may go on with the original, which would then be the newer.
  bool begun() const { return displaced_.empty() || files_.exists(join(aside_, displaced_[0])); }

  // A process that was killed may have left a step that is not durable yet.
  void sync() const {
    if (files_.exists(aside_)) files_.sync_directory(aside_);
    files_.sync_directory(directory_);
    files_.sync_directory(staging_);
  }

  void abandon() const {
    files_.remove(aside_);
    files_.remove(join(staging_, kPlanName));
    files_.sync_directory(staging_);
  }

  void carry_out() const {
    for (const std::string& name : displaced_) {
      if (files_.exists(join(aside_, name))) continue;
      files_.create_directory(aside_);
      files_.sync_directory(directory_);
      move(directory_, aside_, name);
    }
    for (const std::string& name : files_.list(staging_)) {
      if (name == kPlanName) continue;
      if (is_directory(files_, join(directory_, name))) {
        throw StorageError(fmt::format(
            "{} was made after an import was interrupted, and may hold writes that Redis took. "
            "Move it out of the directory to let the import end",
            join(directory_, name)));
      }
      move(staging_, directory_, name);
    }
    remove_tree(files_, staging_);
    files_.sync_directory(directory_);
  }

 private:
  void move(const std::string& from, const std::string& to, const std::string& name) const {
    files_.rename(join(from, name), join(to, name));
    files_.sync_directory(to);
    files_.sync_directory(from);
  }

  FileSystem& files_;
  std::string directory_;
  std::string staging_;
  std::string aside_name_;
  std::string aside_;
  std::vector<std::string> displaced_;
};

void settle_import(FileSystem& files, const std::string& directory) {
  const std::string staging = join(directory, kStagingName);
  if (!files.exists(staging)) return;
  const std::optional<Plan> plan = Plan::read(files, directory);
  if (plan) plan->sync();
  if (plan && plan->begun()) return plan->carry_out();
  if (plan) plan->abandon();
  remove_tree(files, staging);
}

}  // namespace

std::unique_ptr<File> lock_data_directory(FileSystem& files, const std::string& directory) {
  std::unique_ptr<File> lock = files.open(join(directory, "spillway.lock"), OpenMode::kUpdate);
  if (!lock->try_lock()) {
    throw StorageError(directory +
                       " is in use by another Spillway: stop it, or choose another --dir");
  }
  settle_import(files, directory);
  return lock;
}

Staging::Staging(FileSystem& files, std::string directory)
    : files_(files), directory_(std::move(directory)), path_(join(directory_, kStagingName)) {
  files_.create_directory(path_);
}

Staging::~Staging() {
  try {
    if (!planned_) remove_tree(files_, path_);
  } catch (const StorageError& error) {
    spdlog::warn("The next start will delete what is left of the import: {}", error.what());
  }
}

std::string Staging::publish(const std::vector<std::string>& displaced) {
  const std::string aside = unused_path(files_, join(directory_, "before-import."));
  const Plan plan(files_, directory_, aside.substr(aside.rfind('/') + 1), displaced);
  planned_ = true;
  plan.write();
  plan.carry_out();
  return displaced.empty() ? "" : aside;
}

}  // namespace spillway
