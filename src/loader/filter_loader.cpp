#include "loader/filter_loader.h"

#include <fmt/core.h>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "rdb/filter_writer.h"
#include "values/filters/bloom_filter.h"
#include "values/filters/count_min_sketch.h"
#include "values/filters/cuckoo_filter.h"
#include "values/filters/top_k.h"

namespace spillway::loader {
namespace {

using rdb::ModuleReader;

void check(const ModuleReader& items, bool holds) {
  if (!holds) items.fail("a RedisBloom value is damaged, or is past Spillway's limits");
}

void check_version(const ModuleReader& items, unsigned oldest, unsigned newest) {
  if (items.version() < oldest || items.version() > newest) {
    items.fail(fmt::format("a RedisBloom value has layout {}, which Spillway cannot read",
                           items.version()));
  }
}

template <typename Narrow>
Narrow read_narrow(ModuleReader& items) {
  const std::uint64_t number = items.read_unsigned();
  check(items, number <= std::numeric_limits<Narrow>::max());
  return static_cast<Narrow>(number);
}

void read_array(ModuleReader& items, ChunkedBytes array) {
  std::uint64_t offset = 0;
  items.read_string([&](std::uint64_t size) { check(items, size == array.size()); },
                    [&](std::string_view piece) {
                      array.write(offset, piece);
                      offset += piece.size();
                    });
}

// Gives the places that are taken their entries, and returns the count of additions.
std::uint32_t read_heap(ModuleReader& items, const TopK& top) {
  constexpr std::size_t kPlaceBytes = sizeof(rdb::SavedLeader);
  LeaderHeap heap = top.heap();
  std::uint32_t additions = 0;
  std::uint32_t place = 0;
  std::string pending;
  const auto take = [&](std::string_view piece) {
    pending += piece;
    std::size_t used = 0;
    for (; pending.size() - used >= kPlaceBytes; used += kPlaceBytes, ++place) {
      const auto saved = load<rdb::SavedLeader>(&pending[used]);
      if (place == 0) additions = saved.padding;
      if (saved.fingerprint != 0 || saved.count != 0 || saved.item_bytes != 0) {
        heap.put_entry({place, {saved.fingerprint, saved.count, place + 1}});
      }
    }
    pending.erase(0, used);
  };
  items.read_string([&](std::uint64_t size) { check(items, size == top.header().k * kPlaceBytes); },
                    take);
  return additions;
}

}  // namespace

void load_bloom_filter(ModuleReader& items, Body& body) {
  check_version(items, 1, rdb::kFilterVersion);
  BloomFilter filter(body);
  const std::uint64_t total = items.read_unsigned();
  const std::uint64_t layers = items.read_unsigned();
  const std::uint64_t options = items.version() >= 2 ? items.read_unsigned() : 0;
  const std::uint64_t expansion = items.version() >= 4 ? items.read_unsigned() : 2;
  check(items, layers > 0 && filter.set_options(options, expansion));
  for (std::size_t index = 0; index < layers; ++index) {
    BloomLayer layer;
    layer.capacity = items.read_unsigned();
    layer.error = items.read_double();
    layer.hashes = items.read_unsigned();
    layer.bits_per_item = items.read_double();
    layer.bits = items.read_unsigned();
    layer.power = read_narrow<std::uint8_t>(items);
    check(items, filter.add_layer(layer));
    read_array(items, filter.array(index));
    filter.count_items(items.read_unsigned());
  }
  check(items, filter.items() == total);
}

void load_cuckoo_filter(ModuleReader& items, Body& body) {
  check_version(items, rdb::kFilterVersion, rdb::kFilterVersion);
  CuckooHeader header;
  header.layers = read_narrow<std::uint16_t>(items);
  header.buckets = items.read_unsigned();
  header.items = items.read_unsigned();
  header.deletions = items.read_unsigned();
  header.bucket_size = read_narrow<std::uint16_t>(items);
  header.kicks_max = read_narrow<std::uint16_t>(items);
  header.expansion = read_narrow<std::uint16_t>(items);
  check(items, header.valid());
  CuckooFilter filter(body);
  filter.create(header);
  for (std::size_t layer = 0; layer < filter.layers(); ++layer) {
    check(items, items.read_unsigned() == header.buckets_in(layer));
    read_array(items, filter.array(layer));
  }
}

void load_count_min_sketch(ModuleReader& items, Body& body) {
  check_version(items, rdb::kSketchVersion, rdb::kSketchVersion);
  CountMinSketch::Header header;
  header.width = items.read_unsigned();
  header.depth = items.read_unsigned();
  header.total = items.read_unsigned();
  check(items, header.valid());
  CountMinSketch sketch(body);
  sketch.create(header);
  read_array(items, sketch.array());
}

void load_top_k(ModuleReader& items, Body& body) {
  check_version(items, rdb::kSketchVersion, rdb::kSketchVersion);
  TopK::Header header;
  header.k = items.read_unsigned();
  header.width = items.read_unsigned();
  header.depth = items.read_unsigned();
  header.decay = items.read_double();
  check(items, header.valid());
  header.serial = static_cast<std::uint32_t>(header.k);
  TopK top(body);
  top.set_header(header);
  read_array(items, top.array());
  header.additions = read_heap(items, top);
  top.set_header(header);

  LeaderHeap heap = top.heap();
  for (std::uint32_t place = 0; place < header.k; ++place) {
    // Each ends in a zero byte.
    const std::string_view text = items.read_string();
    const LeaderHeap::Entry entry = heap.at(place);
    check(items, entry.serial != 0 ? !text.empty() : text.size() == 1);
    if (entry.serial != 0) heap.put_record({place, entry}, text.substr(0, text.size() - 1));
  }
}

}  // namespace spillway::loader
