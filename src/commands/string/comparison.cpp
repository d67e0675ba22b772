#include "commands/string/comparison.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>

namespace spillway {
namespace {

constexpr std::size_t kDigestDigits = 16;

bool has_digest(std::string_view bytes, std::string_view digest) {
  if (digest.size() != kDigestDigits) {
    throw CommandError("ERR must be exactly 16 hexadecimal characters");
  }
  return equals_ignoring_case(digest_of(bytes), digest);
}

}  // namespace

std::string digest_of(std::string_view bytes) {
  return fmt::format("{:0{}x}", XXH3_64bits(bytes.data(), bytes.size()), kDigestDigits);
}

bool satisfies(const Key& key, const Choice<Comparison>& comparison) {
  const auto& [kind, operand] = comparison;
  if (!kind) return true;
  const bool by_value = kind == Comparison::kEqual || kind == Comparison::kUnequal;
  const bool equal =
      key.exists() && (by_value ? key.bytes() == operand : has_digest(key.bytes(), operand));
  return equal == (kind == Comparison::kEqual || kind == Comparison::kDigestEqual);
}

bool mentions_comparison(const Arguments& args, std::size_t first) {
  return std::ranges::any_of(kComparisons, [&](const Alternative<Comparison>& alternative) {
    return args.mentions(first, alternative.keyword);
  });
}

}  // namespace spillway
