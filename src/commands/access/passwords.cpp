#include "commands/access/passwords.h"

#include <absl/strings/escaping.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include "spillway/error.h"

namespace spillway {
namespace {

unsigned char* bytes_of(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

}  // namespace

std::string hash_password(std::string_view password) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  const auto* const bytes = reinterpret_cast<const unsigned char*>(password.data());
  ensure(SHA256(bytes, password.size(), bytes_of(digest)) != nullptr, "OpenSSL has SHA-256");
  return absl::BytesToHexString(digest);
}

bool is_password_hash(std::string_view text) {
  return text.size() == std::size_t{2} * SHA256_DIGEST_LENGTH &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

bool same_hash(std::string_view left, std::string_view right) {
  return left.size() == right.size() && CRYPTO_memcmp(left.data(), right.data(), left.size()) == 0;
}

std::string generate_password(std::size_t digits) {
  std::string random((digits + 1) / 2, '\0');
  if (RAND_priv_bytes(bytes_of(random), static_cast<int>(random.size())) != 1) {
    throw CommandError("ERR OpenSSL has no random bytes to give");
  }
  return absl::BytesToHexString(random).substr(0, digits);
}

}  // namespace spillway
