#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace spillway {

// SHA-256, in lower-case hexadecimal.
std::string hash_password(std::string_view password);
bool is_password_hash(std::string_view text);
// The time that it takes does not depend on where they differ.
bool same_hash(std::string_view left, std::string_view right);

// Hexadecimal digits from OpenSSL's secure generator. Throws CommandError if that fails.
std::string generate_password(std::size_t digits);

}  // namespace spillway
