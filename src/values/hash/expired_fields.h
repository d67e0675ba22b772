#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "values/body.h"

namespace spillway {

// Deletes up to `fields_max` fields of a hash that expired before `now`, soonest first, and returns
// their names. The head's part expiry is then exact, and a hash without fields is erased.
std::vector<std::string> remove_expired_fields(Body& body, UnixMillis now, std::size_t fields_max);

}  // namespace spillway
