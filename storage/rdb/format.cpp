#include "storage/rdb/format.h"

#include <fmt/core.h>
#include <isa-l/crc64.h>

namespace spillway::rdb {

std::string header_of(unsigned version) {
  return version == kValkeyVersion ? fmt::format("VALKEY{:03}", version)
                                   : fmt::format("REDIS{:04}", version);
}

// ISA-L inverts the checksum on the way in and out, and Redis does not.
std::uint64_t extend_checksum(std::uint64_t checksum, std::string_view bytes) {
  return ~crc64_jones_refl(~checksum, reinterpret_cast<const unsigned char*>(bytes.data()),
                           bytes.size());
}

}  // namespace spillway::rdb
