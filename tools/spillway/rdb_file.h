#pragma once

#include <memory>
#include <optional>
#include <string>

#include "storage/rdb/rdb_reader.h"
#include "tools/spillway/command.h"
#include "tools/spillway/progress.h"

namespace spillway::tool {

// One pass over an RDB file, with progress. Faults throw RdbError, and other failures StorageError.
class RdbFile {
 public:
  RdbFile(const std::string& path, Progress& progress);

  const std::string& path() const { return path_; }
  RdbReader& reader() { return reader_; }

  const RdbRecord* next() {
    progress_.update(reader_.offset(), reader_.size());
    return reader_.next();
  }
  void skip_to_end() {
    while (next() != nullptr) {
    }
  }
  // In place of reading an opaque value: gives the visitor its DUMP payload, as a string.
  void read_payload(const RdbRecord& key, rdb::ValueVisitor& visitor);

 private:
  const std::string path_;
  const std::unique_ptr<File> file_;
  RdbReader reader_;
  Progress& progress_;
};

// Whether the reader cannot tell its parts: an array, or the value of any module.
inline bool is_opaque(const RdbRecord& key) {
  return key.type_byte == rdb::TypeByte::kModule || key.type_byte == rdb::TypeByte::kArray;
}

// Throws StorageError for what is missing, a folder or a pipe.
void require_file(const std::string& path);
// When the file says that it was written. Old ones do not.
std::optional<UnixMillis> time_of_writing(const std::string& path);

inline Option rdb_file_option(std::string& path) {
  return {.name = "FILE", .help = "An RDB file", .target = &path, .required = true};
}

}  // namespace spillway::tool
