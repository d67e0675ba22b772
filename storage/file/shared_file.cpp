#include "storage/file/shared_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <memory>
#include <system_error>
#include <tuple>

#include "spillway/error.h"

namespace spillway {
namespace {

void copy_access(const std::string& from, const std::string& to) {
  struct stat status {};
  if (::stat(from.c_str(), &status) != 0) return;
  // Only root may give a file away, but a member of the group may still keep that.
  std::ignore = ::chown(to.c_str(), static_cast<uid_t>(-1), status.st_gid);
  std::ignore = ::chown(to.c_str(), status.st_uid, static_cast<gid_t>(-1));
  if (::chmod(to.c_str(), status.st_mode & ACCESSPERMS) == 0) return;
  const std::string cause = std::generic_category().message(errno);
  throw StorageError("cannot set the mode of " + to + ": " + cause);
}

}  // namespace

void replace_shared_file(FileSystem& files, const std::string& name, std::string_view text) {
  std::error_code error;
  const std::filesystem::path path = std::filesystem::weakly_canonical(name, error);
  if (error) throw StorageError("cannot resolve " + name + ": " + error.message());
  const std::string draft_path = path.native() + ".temp";
  files.remove(draft_path);
  try {
    const std::unique_ptr<File> draft = files.open(draft_path, OpenMode::kReplace);
    // Before the passwords are in it.
    copy_access(path, draft_path);
    draft->write(0, text);
    draft->sync();
    files.rename(draft_path, path);
  } catch (const StorageError&) {
    files.remove(draft_path);
    throw;
  }
  files.sync_directory(path.parent_path());
}

}  // namespace spillway
