#include "scripting/sha1.h"

#include <openssl/evp.h>

#include <algorithm>

#include "spillway/error.h"

namespace spillway {

Sha1 Sha1::of(std::string_view bytes) {
  // Looking the algorithm up takes longer than hashing a short script.
  static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "SHA1", nullptr);
  std::array<unsigned char, kDigits / 2> digest;
  ensure(EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, algorithm, nullptr) == 1,
         "OpenSSL has SHA-1");
  constexpr std::string_view kHex = "0123456789abcdef";
  Sha1 sha;
  for (std::size_t index = 0; index < digest.size(); ++index) {
    sha.digits_[2 * index] = kHex[digest[index] / 16U];
    sha.digits_[2 * index + 1] = kHex[digest[index] % 16U];
  }
  return sha;
}

std::optional<Sha1> Sha1::from_text(std::string_view text) {
  if (text.size() != kDigits) return std::nullopt;
  Sha1 sha;
  std::transform(text.data(), text.data() + kDigits, sha.digits_.begin(), [](char digit) {
    return digit >= 'A' && digit <= 'F' ? static_cast<char>(digit - 'A' + 'a') : digit;
  });
  return sha;
}

}  // namespace spillway
