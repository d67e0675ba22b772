#include <cstdint>

#include "rdb/value_writers.h"
#include "values/hash/hash.h"

namespace spillway::rdb {
namespace {

constexpr std::uint8_t kPlainType = 4;
constexpr std::uint8_t kExpiringType = 24;
constexpr unsigned kExpiringVersion = 12;

}  // namespace

void write_hash(RdbWriter& out, std::string_view name, Body& body) {
  const Hash hash(body);
  const Expiry soonest = hash.soonest_expiry();
  if (soonest) {
    out.begin_key(kExpiringType, name, body.head().expiry, kExpiringVersion);
    out.put_little_endian(to_unix_ms(*soonest));
  } else {
    out.begin_key(kPlainType, name, body.head().expiry);
  }
  const std::uint64_t size = hash.size();
  out.put_length(size);
  hash.visit(0, size, [&](const Hash::Item& item) {
    if (soonest) {
      const Expiry expiry = item.expiry();
      out.put_length(expiry ? static_cast<std::uint64_t>((*expiry - *soonest).count()) + 1 : 0);
    }
    out.put_string(item.name);
    out.put_string(item.value());
  });
}

}  // namespace spillway::rdb
