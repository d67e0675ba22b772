#include <cstdint>

#include "rdb/value_writers.h"
#include "values/hash/hash.h"

namespace spillway::rdb {

unsigned oldest_hash_version(const RdbStyle& style, const Body& body) {
  constexpr unsigned kRedisFieldExpiryVersion = 12;
  if (!body.head().part_expiry) return kCommonVersion;
  return style.target == RdbTarget::kValkey ? kValkeyVersion : kRedisFieldExpiryVersion;
}

void write_hash(RdbWriter& out, std::string_view name, Body& body) {
  const Hash hash(body);
  const Expiry soonest = hash.soonest_expiry();
  TypeByte type = TypeByte::kHash;
  if (soonest) {
    type = out.style().target == RdbTarget::kValkey ? kValkeyExpiringHash : TypeByte::kExpiringHash;
  }
  out.begin_key(type, name, body.head().expiry, oldest_hash_version(out.style(), body));
  if (type == TypeByte::kExpiringHash) out.put_little_endian(to_unix_ms(*soonest));
  const std::uint64_t size = hash.size();
  out.put_length(size);
  hash.visit(0, size, [&](const Hash::Item& item) {
    const Expiry expiry = item.expiry();
    if (type == TypeByte::kExpiringHash) {
      out.put_length(expiry ? static_cast<std::uint64_t>((*expiry - *soonest).count()) + 1 : 0);
    }
    out.put_string(item.name);
    out.put_string(item.value());
    if (type == kValkeyExpiringHash) {
      out.put_little_endian(to_unix_ms(expiry.value_or(from_unix_ms(-1))));
    }
  });
}

}  // namespace spillway::rdb
