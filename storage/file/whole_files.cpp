#include "storage/file/whole_files.h"

#include "spillway/byte_buffer.h"
#include "storage/file/file_appender.h"

namespace spillway {

bool is_directory(FileSystem& files, const std::string& path) { return files.exists(path + "/."); }

std::string unused_path(FileSystem& files, const std::string& prefix) {
  for (std::uint64_t number = 1;; ++number) {
    std::string path = prefix + std::to_string(number);
    if (!files.exists(path)) return path;
  }
}

std::optional<std::string> read_small_file(FileSystem& files, const std::string& path) {
  const std::optional<std::uint64_t> size = files.size(path);
  if (!size) return std::nullopt;
  std::string text(*size, '\0');
  text.resize(files.open(path, OpenMode::kRead)->read(0, text));
  return text;
}

void replace_small_file(FileSystem& files, const std::string& directory, const std::string& name,
                        std::string_view text) {
  const std::string draft_path = directory + "/temp-" + name;
  const std::unique_ptr<File> draft = files.open(draft_path, OpenMode::kReplace);
  draft->write(0, text);
  draft->sync();
  files.rename(draft_path, directory + "/" + name);
  files.sync_directory(directory);
}

void copy_file(FileSystem& files, File& source, const std::string& to) {
  FileAppender copy(files.open(to, OpenMode::kReplace));
  std::string piece(kMiB, '\0');
  while (const std::size_t bytes = source.read(copy.size(), piece)) {
    copy.append({piece.data(), bytes});
  }
  copy.sync();
}

void remove_tree(FileSystem& files, const std::string& path) {
  if (is_directory(files, path)) {
    const std::string prefix = path + "/";
    for (const std::string& name : files.list(path)) remove_tree(files, prefix + name);
  }
  files.remove(path);
}

}  // namespace spillway
