#include "storage/aof/aof_layout.h"

#include <fmt/core.h>

#include <filesystem>

#include "spillway/error.h"
#include "storage/aof/aof_directory.h"
#include "storage/file/whole_files.h"

namespace spillway {
namespace {

constexpr std::string_view kManifestEnding = ".manifest";

AofLayout read_manifest(FileSystem& files, const std::string& path) {
  const Manifest manifest = Manifest::parse(read_small_file(files, path).value_or(""), path);
  AofLayout layout{.manifest_path = path};
  const auto add = [&](const ManifestFile& file, bool base) {
    if (file.name == AofDirectory::kMissingBaseName) {
      throw StorageError(fmt::format(
          "{} has no base file, so the log holds only a part of the data. Spillway writes one when "
          "it runs with `appendonly yes`",
          path));
    }
    const std::string part = std::filesystem::path(path).replace_filename(file.name);
    const std::optional<std::uint64_t> size = files.size(part);
    if (!size) throw StorageError(fmt::format("{} is missing, though {} lists it", part, path));
    layout.files.push_back({.path = part, .size = *size, .base = base, .sequence = file.sequence});
  };
  if (manifest.base) add(*manifest.base, /*base=*/true);
  for (const ManifestFile& incr : manifest.incrs) add(incr, /*base=*/false);
  if (layout.files.empty()) throw StorageError(path + " lists no file");
  return layout;
}

std::string find_in_folder(FileSystem& files, const std::string& folder) {
  std::vector<std::string> manifests = files.list(folder);
  // Redis drafts a manifest under the same ending.
  std::erase_if(manifests, [](const std::string& name) {
    return !name.ends_with(kManifestEnding) || name.starts_with("temp-");
  });
  if (manifests.size() > 1) throw StorageError(folder + " holds several manifests: name one");
  if (!manifests.empty()) return std::filesystem::path(folder) / manifests.front();
  for (const std::string_view name : {AofDirectory::kName, std::string_view("appendonly.aof")}) {
    std::string path = std::filesystem::path(folder) / name;
    if (files.exists(path)) return path;
  }
  throw StorageError(folder + " holds no manifest and no appendonly.aof");
}

}  // namespace

std::uint64_t AofLayout::total_bytes() const {
  std::uint64_t bytes = 0;
  for (const AofFile& file : files) bytes += file.size;
  return bytes;
}

AofLayout locate_aof(FileSystem& files, const std::string& path) {
  const std::optional<std::uint64_t> size = files.size(path);
  if (!size) throw StorageError(path + " does not exist");
  if (is_directory(files, path)) return locate_aof(files, find_in_folder(files, path));
  if (path.ends_with(kManifestEnding)) return read_manifest(files, path);
  return {.files = {{.path = path, .size = *size, .base = true}}};
}

}  // namespace spillway
