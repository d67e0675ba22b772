#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spillway {

struct ManifestFile {
  std::string name;
  std::uint64_t sequence = 0;

  bool operator==(const ManifestFile&) const = default;
};

// The list of files in a multi-part AOF, in Redis's format.
struct Manifest {
  // For an error about one that does not match the files beside it.
  static constexpr std::string_view kWayBack =
      "Make it list the base and incr files that are there, or restore the directory from a backup";

  std::optional<ManifestFile> base;
  // In rising order of sequence.
  std::vector<ManifestFile> incrs;

  // Throws StorageError, naming `path` and the line.
  static Manifest parse(std::string_view text, std::string_view path);
  std::string format() const;
  bool lists(std::string_view name) const;
};

}  // namespace spillway
