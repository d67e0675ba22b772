#include "commands/config_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string_view>
#include <tuple>

#include "config/rewrite.h"

namespace spillway {
namespace {

namespace fs = std::filesystem;

std::string read_if_present(FileSystem& files, const std::string& path) {
  std::string text(files.size(path).value_or(0), '\0');
  if (!text.empty()) text.resize(files.open(path, OpenMode::kRead)->read(0, text));
  return text;
}

void copy_access(const std::string& from, const std::string& to) {
  struct stat status {};
  if (::stat(from.c_str(), &status) != 0) return;
  // Only root may give a file away, but a member of the group may still keep that.
  std::ignore = ::chown(to.c_str(), static_cast<uid_t>(-1), status.st_gid);
  std::ignore = ::chown(to.c_str(), status.st_uid, static_cast<gid_t>(-1));
  fs::permissions(to, static_cast<fs::perms>(status.st_mode));
}

void replace(FileSystem& files, const fs::path& path, std::string_view text) {
  const std::string draft_path = path.native() + ".temp";
  files.remove(draft_path);
  try {
    const std::unique_ptr<File> draft = files.open(draft_path, OpenMode::kReplace);
    // Before the passwords are in it.
    copy_access(path, draft_path);
    draft->write(0, text);
    draft->sync();
    files.rename(draft_path, path);
  } catch (const std::runtime_error&) {
    files.remove(draft_path);
    throw;
  }
  files.sync_directory(path.parent_path());
}

}  // namespace

void rewrite_config_file(FileSystem& files, const Settings& settings,
                         std::span<const std::string> user_lines) {
  // A symbolic link stays one.
  const fs::path path = fs::weakly_canonical(settings.config_file);
  replace(files, path, rewrite_config(read_if_present(files, path), settings, user_lines));
}

}  // namespace spillway
