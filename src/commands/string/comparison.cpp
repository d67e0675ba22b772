#include "commands/string/comparison.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <memory>

#include "commands/opened.h"
#include "values/string/string_value.h"

namespace spillway {
namespace {

constexpr std::size_t kDigestDigits = 16;

std::uint64_t hash_of(const Key& key) {
  if (!key.chunked()) return XXH3_64bits(key.bytes().data(), key.bytes().size());
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(),
                                                                       XXH3_freeState);
  XXH3_64bits_reset(state.get());
  const Opened<String> string(key);
  string.visit(0, string.size(), [&](std::string_view piece) {
    XXH3_64bits_update(state.get(), piece.data(), piece.size());
  });
  return XXH3_64bits_digest(state.get());
}

bool has_value(const Key& key, std::string_view bytes) {
  const Opened<String> string(key);
  bool equal = string.size() == bytes.size();
  if (!equal) return false;
  string.scan(0, bytes.size(), String::Holes::kZeros,
              [&](std::size_t offset, std::string_view piece) {
                equal = piece == bytes.substr(offset, piece.size());
                return equal;
              });
  return equal;
}

bool has_digest(const Key& key, std::string_view digest) {
  if (digest.size() != kDigestDigits) {
    throw CommandError("ERR must be exactly 16 hexadecimal characters");
  }
  return equals_ignoring_case(digest_of(key), digest);
}

}  // namespace

std::string digest_of(const Key& key) {
  return fmt::format("{:0{}x}", hash_of(key), kDigestDigits);
}

bool satisfies(const Key& key, const Choice<Comparison>& comparison) {
  const auto& [kind, operand] = comparison;
  if (!kind) return true;
  const bool by_value = kind == Comparison::kEqual || kind == Comparison::kUnequal;
  const bool equal =
      key.exists() && (by_value ? has_value(key, operand) : has_digest(key, operand));
  return equal == (kind == Comparison::kEqual || kind == Comparison::kDigestEqual);
}

bool mentions_comparison(const Arguments& args, std::size_t first) {
  return std::ranges::any_of(kComparisons, [&](const Alternative<Comparison>& alternative) {
    return args.mentions(first, alternative.keyword);
  });
}

}  // namespace spillway
