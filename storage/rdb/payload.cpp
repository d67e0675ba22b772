#include "storage/rdb/payload.h"

#include <cstdint>

#include "storage/rdb/rdb_reader.h"
#include "storage/rdb/rdb_writer.h"

namespace spillway::rdb {

std::optional<Payload> open_payload(std::string_view bytes) {
  constexpr std::size_t kFooterBytes = sizeof(std::uint16_t) + sizeof(std::uint64_t);
  if (bytes.size() < kFooterBytes) return std::nullopt;
  const std::string_view records = bytes.substr(0, bytes.size() - kFooterBytes);
  const std::string_view summed = bytes.substr(0, bytes.size() - sizeof(std::uint64_t));
  const unsigned version = load<std::uint16_t>(bytes.data() + records.size());
  const auto checksum = load<std::uint64_t>(bytes.data() + summed.size());
  if (!is_known_version(version) || (checksum != 0 && checksum != extend_checksum(0, summed))) {
    return std::nullopt;
  }
  return Payload{records, version};
}

std::string dump_libraries(std::span<const std::string> sources) {
  std::string payload;
  RdbWriter out = RdbWriter::for_payload([&](std::string_view bytes) { payload += bytes; });
  for (const std::string& source : sources) out.put_library(source);
  out.finish();
  return payload;
}

std::vector<std::string> read_libraries(const Payload& payload) {
  std::vector<std::string> sources;
  RdbReader reader(payload);
  while (const RdbRecord* record = reader.next()) {
    if (record->kind != RdbRecord::Kind::kLibrary) {
      reader.fail_at(record->offset, "this is no library of functions");
    }
    sources.emplace_back(record->text);
  }
  return sources;
}

}  // namespace spillway::rdb
