#include "values/hash/expired_fields.h"

#include "spillway/error.h"

namespace spillway {

std::vector<std::string> remove_expired_fields(Body&, UnixMillis, std::size_t) {
  halt("no hash has fields that expire yet");
}

}  // namespace spillway
