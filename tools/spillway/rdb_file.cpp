#include "tools/spillway/rdb_file.h"

#include <algorithm>
#include <filesystem>

#include "storage/aof/annotations.h"

namespace spillway::tool {
namespace {

std::unique_ptr<File> open_file(const std::string& path) {
  require_file(path);
  return posix_file_system().open(path, OpenMode::kRead);
}

template <typename Number>
std::string_view bytes_of(const Number& number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

}  // namespace

RdbFile::RdbFile(const std::string& path, Progress& progress)
    : path_(path), file_(open_file(path)), reader_(*file_, path), progress_(progress) {}

void RdbFile::read_payload(const RdbRecord& key, rdb::ValueVisitor& visitor) {
  // The reader has taken a module's ID already, which is a 64-bit length.
  constexpr std::uint64_t kModuleIdBytes = 9;
  const bool of_module = key.type_byte == rdb::TypeByte::kModule;
  const auto version =
      static_cast<std::uint16_t>(of_module ? rdb::kCommonVersion : rdb::kNewestRedisVersion);
  std::uint64_t offset = reader_.offset() - (of_module ? kModuleIdBytes : 0);
  reader_.skip_value();

  std::uint64_t checksum = 0;
  const auto pass = [&](std::string_view piece) {
    checksum = rdb::extend_checksum(checksum, piece);
    visitor.string_piece(piece);
  };
  visitor.begin_string(1 + reader_.offset() - offset + sizeof version + sizeof checksum);
  pass(bytes_of(key.type_byte));
  for (std::string piece; offset < reader_.offset(); offset += piece.size()) {
    piece.resize(std::min<std::uint64_t>(reader_.offset() - offset, kMiB));
    if (file_->read(offset, piece) < piece.size()) reader_.fail("it shrank while it was read");
    pass(piece);
  }
  pass(bytes_of(version));
  visitor.string_piece(bytes_of(checksum));
}

void require_file(const std::string& path) {
  if (!posix_file_system().exists(path)) throw StorageError(path + " does not exist");
  if (!std::filesystem::is_regular_file(path)) throw StorageError(path + " is not a regular file");
}

std::optional<UnixMillis> time_of_writing(const std::string& path) {
  const std::unique_ptr<File> file = open_file(path);
  RdbReader reader(*file, path);
  for (const RdbRecord* record = reader.next();
       record != nullptr && record->kind == RdbRecord::Kind::kAux; record = reader.next()) {
    if (record->name == "ctime") return parse_unix_seconds(record->text);
  }
  return std::nullopt;
}

}  // namespace spillway::tool
