#include "values/filters/bloom_filter.h"

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "values/filters/cells.h"
#include "values/murmur.h"
#include "values/tree_key.h"

namespace spillway {
namespace {

// Cut to the digits that RedisBloom uses, on which the sizes depend.
constexpr double kLog2 = 0.693147180559945;
constexpr double kLog2Squared = 0.480453013918201;

// Each layer's error rate, as a share of the one before.
constexpr double kTightening = 0.5;

TreeKey older_layers_key() { return TreeKey().byte(kNotChunkTag).fixed(0, 4); }

bool makes_sense(const BloomLayer& layer) {
  return layer.error > 0 && layer.error < 1 && layer.bits > 0 && layer.bits % 8 == 0 &&
         layer.power < 64 && layer.bits >> layer.power > 0 && layer.hashes >= 1 &&
         layer.hashes <= kCellsPerItemMax &&
         static_cast<double>(layer.hashes) == std::ceil(kLog2 * layer.bits_per_item);
}

}  // namespace

std::optional<BloomLayer> BloomLayer::sized_for(double capacity, double error) {
  const double bits_per_item = -(std::log(error) / kLog2Squared);
  const double wanted_bits = capacity * bits_per_item;
  if (!(capacity >= 1 && wanted_bits <= 8.0 * kFilterBytesMax)) return std::nullopt;
  const std::uint64_t words = (static_cast<std::uint64_t>(wanted_bits) + 63) / 64;
  return BloomLayer{.capacity = static_cast<std::uint64_t>(capacity),
                    .bits = 64 * std::max<std::uint64_t>(words, 1),
                    .error = error,
                    .bits_per_item = bits_per_item,
                    .hashes = static_cast<std::uint64_t>(std::ceil(kLog2 * bits_per_item))};
}

// The bits that some of an item's hashes choose in one layer.
class BloomFilter::Probe {
 public:
  Probe(const BloomFilter& filter, const BloomLayer& layer, Hash hash, std::uint64_t first,
        std::uint64_t end)
      : cells_(filter.array_of(layer), end - first, [&](std::size_t index) {
          const std::uint64_t used = layer.power > 0 ? std::uint64_t{1} << layer.power : layer.bits;
          const std::uint64_t bit = (hash.start + (first + index) * hash.step) % used;
          masks_.push_back(static_cast<char>(1U << bit % 8));
          return bit / 8;
        }) {}

  bool all_set() {
    for (std::size_t index = 0; index < masks_.size(); ++index) {
      if (!is_set(index)) return false;
    }
    return true;
  }

  // A page whose bit is set already stays clean.
  void set_all() {
    for (std::size_t index = 0; index < masks_.size(); ++index) {
      if (is_set(index)) continue;
      char& byte = *cells_.edit(index);
      byte = static_cast<char>(byte | masks_[index]);
    }
  }

 private:
  bool is_set(std::size_t index) { return (*cells_.read(index) & masks_[index]) != 0; }

  absl::InlinedVector<char, Cells::kUsualCount> masks_;
  Cells cells_;
};

bool BloomFilter::create(const Parameters& parameters) {
  // What RedisBloom notes by default for a filter that does not grow.
  constexpr std::uint32_t kUnusedExpansion = 2;
  const bool scaling = parameters.expansion > 0;
  const std::optional<BloomLayer> first = BloomLayer::sized_for(
      static_cast<double>(parameters.capacity), parameters.error * (scaling ? kTightening : 1));
  return first &&
         set_options(kExactSize | kWideHash | (scaling ? 0 : kNonScaling),
                     scaling ? parameters.expansion : kUnusedExpansion) &&
         add_layer(*first);
}

bool BloomFilter::contains(std::string_view item) const {
  const Hash hash = hash_of(item);
  return holds(meta_.newest, hash) || older_layer_holds(hash);
}

Addition BloomFilter::add(std::string_view item) {
  const Hash hash = hash_of(item);
  const BloomLayer& newest = meta_.newest;
  Probe probe(*this, newest, hash, 0, newest.hashes);
  if (probe.all_set() || older_layer_holds(hash)) return Addition::kPresent;

  if (newest.items < newest.capacity) {
    probe.set_all();
  } else {
    if (!scales()) return Addition::kFull;
    const std::optional<BloomLayer> next = BloomLayer::sized_for(
        static_cast<double>(newest.capacity) * meta_.expansion, newest.error * kTightening);
    if (!next || !add_layer(*next)) return Addition::kTooLarge;
    Probe(*this, meta_.newest, hash, 0, next->hashes).set_all();
  }
  count_items(1);
  return Addition::kAdded;
}

BloomLayer BloomFilter::layer(std::size_t index) const {
  if (index + 1 == meta_.layers) return meta_.newest;
  const Cursor older = tree_.find(older_layers_key());
  return load<BloomLayer>(older.value().data() + index * sizeof(BloomLayer));
}

bool BloomFilter::set_options(std::uint64_t options, std::uint64_t expansion) {
  if ((options & ~std::uint64_t{kExactSize | kWideHash | kNonScaling}) != 0) return false;
  if (expansion > std::numeric_limits<std::uint32_t>::max()) return false;
  meta_.options = static_cast<std::uint32_t>(options);
  meta_.expansion = static_cast<std::uint32_t>(expansion);
  return true;
}

bool BloomFilter::add_layer(BloomLayer added) {
  if (!makes_sense(added) || meta_.layers == kLayersMax) return false;
  if (added.bits / 8 > kFilterBytesMax - meta_.bytes) return false;

  added.first_chunk = array_of(meta_.newest).end_chunk();
  if (meta_.layers > 0) {
    const TreeKey key = older_layers_key();
    std::string older(meta_.layers > 1 ? tree_.find(key).value() : "");
    append_little_endian(older, meta_.newest);
    tree_.put({key, older});
  }
  meta_.newest = added;
  ++meta_.layers;
  meta_.bytes += added.bits / 8;
  meta_.items += added.items;
  tree_.set_meta(meta_);
  return true;
}

void BloomFilter::count_items(std::uint64_t count) {
  meta_.newest.items += count;
  meta_.items += count;
  tree_.set_meta(meta_);
}

BloomFilter::Hash BloomFilter::hash_of(std::string_view item) const {
  if ((meta_.options & kWideHash) == 0) {
    const std::uint32_t start = murmur32(item, 0x9747b28c);
    return {start, murmur32(item, start)};
  }
  const std::uint64_t start = murmur64(item, 0xc6a4a7935bd1e995);
  return {start, murmur64(item, start)};
}

bool BloomFilter::holds(const BloomLayer& in, Hash hash) const {
  // At most half the bits are set, so two turn most strangers away, and spare the other pages.
  const std::uint64_t few = std::min<std::uint64_t>(2, in.hashes);
  return Probe(*this, in, hash, 0, few).all_set() &&
         Probe(*this, in, hash, few, in.hashes).all_set();
}

bool BloomFilter::older_layer_holds(Hash hash) const {
  if (meta_.layers == 1) return false;
  const Cursor older = tree_.find(older_layers_key());
  // The later ones hold more items.
  for (std::size_t index = meta_.layers - 1; index-- > 0;) {
    if (holds(load<BloomLayer>(older.value().data() + index * sizeof(BloomLayer)), hash)) {
      return true;
    }
  }
  return false;
}

}  // namespace spillway
