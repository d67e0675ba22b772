#include "engine/known_dumps.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>
#include <vector>

#include "spillway/hash.h"
#include "spillway/text.h"
#include "storage/file/whole_files.h"

namespace spillway {
namespace {

// An RDB file starts with the time of its writing, and ends with a checksum of all its bytes.
std::string describe(FileSystem& files, const std::string& path, const std::string& name) {
  constexpr std::uint64_t kEndBytes = 4096;
  const std::unique_ptr<File> file = files.open(path, OpenMode::kRead);
  const std::uint64_t size = file->size();
  std::string end(std::min(size, kEndBytes), '\0');
  file->read(0, end);
  const std::uint64_t seed = hash_bytes(end, 0);
  file->read(size - end.size(), end);
  return fmt::format("{} {} {:016x}", quote(name), size, hash_bytes(end, seed));
}

std::vector<std::string> read_notes(FileSystem& files, const std::string& directory) {
  std::istringstream text(read_small_file(files, directory + "/" + kKnownDumpsName).value_or(""));
  std::vector<std::string> notes;
  for (std::string line; std::getline(text, line);) notes.push_back(line);
  return notes;
}

}  // namespace

bool has_unknown_dump(FileSystem& files, const std::string& directory, const std::string& name) {
  const std::string path = directory + "/" + name;
  return files.exists(path) &&
         std::ranges::count(read_notes(files, directory), describe(files, path, name)) == 0;
}

void note_dump(FileSystem& files, const std::string& path, const std::string& directory,
               const std::string& name) {
  const std::string present = directory + "/" + name;
  const std::string kept = files.exists(present) ? describe(files, present, name) : "";
  std::string text;
  for (const std::string& note : read_notes(files, directory)) {
    if (note == kept || !note.starts_with(quote(name) + " ")) text += note + "\n";
  }
  replace_small_file(files, directory, kKnownDumpsName, text + describe(files, path, name) + "\n");
}

void publish_dump(FileSystem& files, const std::string& draft, const std::string& directory,
                  const std::string& name) {
  note_dump(files, draft, directory, name);
  files.rename(draft, directory + "/" + name);
  files.sync_directory(directory);
}

}  // namespace spillway
