#include "values/filters/top_k.h"

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <cstddef>
#include <limits>

#include "spillway/fast_random.h"
#include "values/filters/sketch_cells.h"

namespace spillway {
namespace {

using Bucket = TopK::Bucket;

constexpr std::uint32_t kCountMax = std::numeric_limits<std::uint32_t>::max();
constexpr std::uint64_t kCertain = std::uint64_t{1} << 53;

std::uint32_t fingerprint_of(std::string_view item) { return murmur32(item, 1919); }

// `decay` to the power of `count`, out of kCertain. Unlike `pow`, it is the same on every machine.
std::uint64_t chance_of_decay(double decay, std::uint32_t count) {
  double chance = kCertain;
  for (; count > 0; count /= 2, decay *= decay) {
    if (count % 2 == 1) chance *= decay;
  }
  return static_cast<std::uint64_t>(chance);
}

// What a bucket becomes when `increment` occurrences of an item meet it.
Bucket contest(Bucket bucket, std::uint32_t fingerprint, std::uint32_t increment, double decay,
               FastRandom& random) {
  if (bucket.count == 0) return {fingerprint, increment};
  if (bucket.fingerprint == fingerprint) {
    return {fingerprint, bucket.count + std::min(increment, kCountMax - bucket.count)};
  }
  std::uint64_t chance = chance_of_decay(decay, bucket.count);
  for (; increment > 0 && chance > 0; --increment) {
    if (random.below(kCertain) >= chance) continue;
    if (--bucket.count == 0) return {fingerprint, increment};
    chance = chance_of_decay(decay, bucket.count);
  }
  return bucket;
}

}  // namespace

bool TopK::Header::valid() const {
  return k >= 1 && k <= kLeadersMax && width <= kCountMax &&
         sketch_fits(width, depth, sizeof(Bucket)) && decay > 0 && decay <= 1;
}

void TopK::set_header(const Header& header) {
  header_ = header;
  tree_.set_meta(header_);
}

std::optional<std::string> TopK::add(std::string_view item, std::uint32_t increment) {
  const std::uint32_t fingerprint = fingerprint_of(item);
  FastRandom random(murmur64(plain_bytes(header_.additions), fingerprint));
  Cells cells = sketch_cells<Bucket>(array(), header_.width, header_.depth, item);
  absl::InlinedVector<std::optional<Bucket>, Cells::kUsualCount> changes;
  std::uint32_t highest = 0;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    const auto before = load<Bucket>(cells.read(row));
    const Bucket after = contest(before, fingerprint, increment, header_.decay, random);
    if (after.fingerprint == fingerprint) highest = std::max(highest, after.count);
    changes.push_back(after != before ? std::optional(after) : std::nullopt);
  }
  LeaderHeap leaders = heap();
  std::optional<LeaderHeap::Plan> plan;
  if (highest >= leaders.at(0).count) {
    plan = leaders.plan(item, {fingerprint, highest, header_.serial + 1});
  }

  for (std::size_t row = 0; row < cells.size(); ++row) {
    if (changes[row]) store(cells.edit(row), *changes[row]);
  }
  ++header_.additions;
  if (plan) header_.serial = std::max(header_.serial, plan->moves.back().entry.serial);
  tree_.set_meta(header_);
  return plan ? leaders.apply(*plan, item) : std::nullopt;
}

bool TopK::leads(std::string_view item) const {
  return heap().find(item, fingerprint_of(item)).has_value();
}

std::uint32_t TopK::count(std::string_view item) const {
  const std::uint32_t fingerprint = fingerprint_of(item);
  Cells cells = sketch_cells<Bucket>(array(), header_.width, header_.depth, item);
  std::uint32_t highest = 0;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    const auto bucket = load<Bucket>(cells.read(row));
    if (bucket.fingerprint == fingerprint) highest = std::max(highest, bucket.count);
  }
  // In RedisBloom, a leader whose buckets have all fallen below the least leader's count has none.
  return highest < heap().at(0).count && leads(item) ? 0 : highest;
}

}  // namespace spillway
