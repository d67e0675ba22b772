#include "commands/sampling.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace spillway {
namespace {

constexpr const char* kOutOfRange = "ERR value is out of range";
constexpr std::int64_t kInt64Max = std::numeric_limits<std::int64_t>::max();

// How many of `size` come before the first of `count`: the least of that many uniform numbers,
// which is as good as exact while `count` is a small share.
std::uint64_t draw_gap(FastRandom& random, std::uint64_t size, std::uint64_t count) {
  constexpr std::uint64_t kSteps = std::uint64_t{1} << 52;
  const double uniform = static_cast<double>(random.below(kSteps) + 1) / kSteps;
  const double least = -std::expm1(std::log(uniform) / static_cast<double>(count));
  const std::uint64_t gap_max = size - count;
  return std::min(static_cast<std::uint64_t>(least * static_cast<double>(gap_max + 1)), gap_max);
}

}  // namespace

Sample SampleRequest::of(std::uint64_t size) const {
  // No collection bounds such a reply, and all other clients wait for it.
  constexpr std::int64_t kRepeatsMax = 100'000'000;
  if (count >= 0 || size == 0) return {std::min(static_cast<std::uint64_t>(count), size), false};
  if (count < -kRepeatsMax) throw CommandError(kOutOfRange);
  return {static_cast<std::uint64_t>(-count), true};
}

SampleRequest parse_sample_request(const Arguments& args, std::size_t index,
                                   std::string_view with) {
  const bool has_word = args.size() > index + 1;
  if (has_word && with.empty()) throw CommandError(errors::kSyntax);
  const std::int64_t count = args.integer(index, {-kInt64Max, kInt64Max});
  if (has_word && (args.size() > index + 2 || !args.is(index + 1, with))) {
    throw CommandError(errors::kSyntax);
  }
  if (has_word && (count < -kInt64Max / 2 || count > kInt64Max / 2))
    throw CommandError(kOutOfRange);
  return {count, has_word};
}

void visit_sample(CommandContext& ctx, std::uint64_t size, Sample sample,
                  absl::FunctionRef<std::size_t(std::uint64_t)> visit) {
  constexpr std::uint64_t kBytesPerRank = 24;
  constexpr std::uint64_t kSparseRatio = 32;
  Unit& unit = ctx.unit();
  FastRandom& random = unit.random();
  if (sample.repeats || sample.count == 1) {
    for (std::uint64_t left = sample.count, bytes = 0; left > 0; --left) {
      if (bytes > ctx.settings().proto_max_bulk_bytes) {
        throw CommandError("ERR the elements would add up to more than proto-max-bulk-len");
      }
      bytes += visit(random.below(size));
    }
  } else if (sample.count <= size / 2 && sample.count <= unit.scratch_bytes() / kBytesPerRank) {
    absl::flat_hash_set<std::uint64_t> taken(sample.count);
    while (taken.size() < sample.count) {
      const std::uint64_t rank = random.below(size);
      if (taken.insert(rank).second) visit(rank);
    }
  } else {
    for (std::uint64_t rank = 0, left = sample.count; left > 0; ++rank) {
      if (left * kSparseRatio < size - rank) {
        rank += draw_gap(random, size - rank, left);
      } else if (random.below(size - rank) >= left) {
        continue;
      }
      visit(rank);
      --left;
    }
  }
}

}  // namespace spillway
