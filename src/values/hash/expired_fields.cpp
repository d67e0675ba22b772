#include "values/hash/expired_fields.h"

#include "values/hash/hash.h"

namespace spillway {

std::vector<std::string> remove_expired_fields(Body& body, UnixMillis now, std::size_t fields_max) {
  Hash hash(body);
  std::vector<std::string> names;
  while (names.size() < fields_max && hash.soonest_expiry().value_or(now) < now) {
    names.push_back(hash.soonest_field());
    hash.erase(hash.find(names.back()));
  }
  return names;
}

}  // namespace spillway
