#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// What DUMP and FUNCTION DUMP reply: records, then a version and a checksum.
namespace spillway::rdb {

struct Payload {
  // Without the footer. RdbReader reads them.
  std::string_view records;
  unsigned version = 0;
};

// Nothing if the version is unknown or the checksum is wrong. The result views `bytes`.
std::optional<Payload> open_payload(std::string_view bytes);

std::string dump_libraries(std::span<const std::string> sources);
// Throws RdbError if the payload is malformed or holds anything else.
std::vector<std::string> read_libraries(const Payload& payload);

}  // namespace spillway::rdb
