#pragma once

#include <string_view>

namespace spillway {

// Redis's pattern matching, on bytes: "*", "?", "[a-z]", "[^abc]", and "\" to escape. It takes time
// in proportion to the product of the two lengths at worst, and no memory.
//
// As in Redis, only the empty pattern matches empty text. KEYS and SCAN still list the empty key
// for the pattern "*", because they skip the matching for it.
bool glob_matches(std::string_view pattern, std::string_view text, bool ignore_case = false);

}  // namespace spillway
