#include "values/filters/cuckoo_filter.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "values/filters/cells.h"
#include "values/murmur.h"

namespace spillway {
namespace {

constexpr char kVacant = 0;
// RedisBloom keeps an offset within a layer in 32 bits.
constexpr unsigned kLayerBitsMax = 32;

// From either of a fingerprint's buckets to the other.
std::uint64_t other_hash(std::uint64_t hash, char fingerprint) {
  return hash ^ (std::uint64_t{static_cast<std::uint8_t>(fingerprint)} * 0x5bd1e995);
}

// The power of two by which a layer has more buckets than the first.
std::size_t doublings(const CuckooHeader& header, std::size_t layer) {
  if (header.expansion == 0) return 0;
  return layer * static_cast<std::size_t>(std::countr_zero(header.expansion));
}

}  // namespace

bool CuckooHeader::valid() const {
  if (layers == 0 || kicks_max == 0 || bucket_size == 0 || bucket_size > kBucketSizeMax) {
    return false;
  }
  if (expansion == 0 ? layers > 1 : !std::has_single_bit(expansion)) return false;
  const std::size_t newest = layers - 1U;
  return std::has_single_bit(buckets) &&
         std::bit_width(buckets - 1) + doublings(*this, newest) <= kLayerBitsMax &&
         buckets_in(newest) * bucket_size <= std::uint64_t{1} << kLayerBitsMax &&
         bytes() <= kFilterBytesMax;
}

std::uint64_t CuckooHeader::buckets_in(std::size_t layer) const {
  return buckets << doublings(*this, layer);
}

std::uint64_t CuckooHeader::bytes() const {
  std::uint64_t total = 0;
  for (std::size_t layer = 0; layer < layers; ++layer) total += buckets_in(layer) * bucket_size;
  return total;
}

// An item's two buckets in one layer.
class CuckooFilter::Buckets {
 public:
  Buckets(const CuckooFilter& filter, std::size_t layer, Mark mark)
      : size_(filter.header_.bucket_size), cells_(filter.array(layer), 2, [&](std::size_t index) {
          const std::uint64_t hash =
              index == 0 ? mark.hash : other_hash(mark.hash, mark.fingerprint);
          return (hash & (filter.header_.buckets_in(layer) - 1)) * size_;
        }) {}

  std::uint64_t count(char fingerprint) {
    const auto in_first = std::ranges::count(slots(0), fingerprint);
    return static_cast<std::uint64_t>(in_first + std::ranges::count(slots(1), fingerprint));
  }

  // Changes the first slot that holds `before`, if any does.
  bool replace(char before, char after) {
    for (std::size_t index = 0; index < cells_.size(); ++index) {
      const std::size_t slot = slots(index).find(before);
      if (slot == std::string_view::npos) continue;
      cells_.edit(index)[slot] = after;
      return true;
    }
    return false;
  }

 private:
  std::string_view slots(std::size_t index) { return {cells_.read(index), size_}; }

  std::size_t size_;
  Cells cells_;
};

void CuckooFilter::create(const CuckooHeader& header) {
  header_ = header;
  tree_.set_meta(header_);
}

bool CuckooFilter::contains(std::string_view item) const {
  const Mark mark = mark_of(item);
  for (std::size_t layer = layers(); layer-- > 0;) {
    if (Buckets(*this, layer, mark).count(mark.fingerprint) > 0) return true;
  }
  return false;
}

std::uint64_t CuckooFilter::count(std::string_view item) const {
  const Mark mark = mark_of(item);
  std::uint64_t total = 0;
  for (std::size_t layer = 0; layer < layers(); ++layer) {
    total += Buckets(*this, layer, mark).count(mark.fingerprint);
  }
  return total;
}

Addition CuckooFilter::add(std::string_view item) {
  const Mark mark = mark_of(item);
  bool placed = false;
  for (std::size_t layer = layers(); !placed && layer-- > 0;) {
    placed = Buckets(*this, layer, mark).replace(kVacant, mark.fingerprint);
  }
  if (!placed && !kick_into_newest(mark)) {
    if (header_.expansion == 0) return Addition::kFull;
    if (!grow()) return Addition::kTooLarge;
    Buckets(*this, layers() - 1, mark).replace(kVacant, mark.fingerprint);
  }
  ++header_.items;
  tree_.set_meta(header_);
  return Addition::kAdded;
}

bool CuckooFilter::remove(std::string_view item) {
  const Mark mark = mark_of(item);
  for (std::size_t layer = layers(); layer-- > 0;) {
    if (!Buckets(*this, layer, mark).replace(mark.fingerprint, kVacant)) continue;
    if (header_.items > 0) --header_.items;
    ++header_.deletions;
    tree_.set_meta(header_);
    if (layers() > 1 && header_.deletions > header_.items / 10 &&
        header_.bytes() <= kSelfCompactingBytesMax) {
      compact(/*thoroughly=*/false);
    }
    return true;
  }
  return false;
}

ChunkedBytes CuckooFilter::array(std::size_t layer) const {
  ChunkedBytes::Layout layout = {.size = header_.buckets_in(layer) * header_.bucket_size,
                                 .cell_bytes = header_.bucket_size};
  // No earlier layer is larger, so this leaves room for them all.
  layout.first_chunk = static_cast<std::uint32_t>(layer * ChunkedBytes(tree_, layout).end_chunk());
  return {tree_, layout};
}

CuckooFilter::Mark CuckooFilter::mark_of(std::string_view item) {
  const std::uint64_t hash = murmur64(item, 0);
  return {hash, static_cast<char>(hash % 255 + 1)};
}

// The moves are planned first, so that a failure edits nothing, and all pages are read beforehand.
bool CuckooFilter::kick_into_newest(Mark mark) {
  ChunkedBytes newest = array(layers() - 1);
  const std::uint64_t mask = header_.buckets_in(layers() - 1) - 1;
  const std::size_t size = header_.bucket_size;
  std::array<char, CuckooHeader::kBucketSizeMax> slots{};
  absl::flat_hash_map<std::uint64_t, char> planned;

  std::uint64_t bucket = mark.hash & mask;
  char homeless = mark.fingerprint;
  newest.read(bucket * size, {slots.data(), size});
  for (std::size_t kick = 0; kick < header_.kicks_max; ++kick) {
    const std::size_t victim = kick % size;
    std::swap(homeless, planned.try_emplace(bucket * size + victim, slots[victim]).first->second);
    bucket = other_hash(bucket, homeless) & mask;
    newest.read(bucket * size, {slots.data(), size});
    // No planned move fills or frees a slot.
    const std::size_t vacancy = std::string_view(slots.data(), size).find(kVacant);
    if (vacancy == std::string_view::npos) continue;
    planned[bucket * size + vacancy] = homeless;
    for (const auto& [offset, fingerprint] : planned) newest.write(offset, {&fingerprint, 1});
    return true;
  }
  return false;
}

bool CuckooFilter::grow() {
  CuckooHeader grown = header_;
  ++grown.layers;
  if (layers() >= kGrownLayersMax || !grown.valid()) return false;
  header_ = grown;
  return true;
}

void CuckooFilter::compact(bool thoroughly) {
  if (layers() == 1 && header_.deletions == 0) return;
  for (std::size_t layer = layers() - 1; layer > 0; --layer) {
    const bool emptied = drain(layer);
    if (emptied && layer + 1 == layers()) {
      array(layer).erase();
      --header_.layers;
    }
    if (!emptied && !thoroughly) break;
  }
  header_.deletions = 0;
  tree_.set_meta(header_);
}

// Moves what it can to older layers, and tells whether that was all.
bool CuckooFilter::drain(std::size_t layer) {
  const auto move_to_older = [&](Mark mark) {
    for (std::size_t older = 0; older < layer; ++older) {
      if (Buckets(*this, older, mark).replace(kVacant, mark.fingerprint)) return true;
    }
    return false;
  };

  ChunkedBytes source = array(layer);
  std::array<char, ChunkedBytes::kChunkBytesMax> chunk{};
  bool emptied = true;
  for (std::uint64_t start = source.next_stored(0); start < source.size();) {
    const std::size_t size = std::min(source.chunk_bytes(), source.size() - start);
    source.read(start, {chunk.data(), size});
    for (std::size_t slot = 0; slot < size; ++slot) {
      if (chunk[slot] == kVacant) continue;
      if (move_to_older({(start + slot) / header_.bucket_size, chunk[slot]})) {
        chunk[slot] = kVacant;
      } else {
        emptied = false;
      }
    }
    source.write(start, {chunk.data(), size});
    start = source.next_stored(start + size);
  }
  return emptied;
}

}  // namespace spillway
