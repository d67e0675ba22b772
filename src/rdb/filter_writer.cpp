#include "rdb/filter_writer.h"

#include <cstddef>
#include <initializer_list>
#include <string>

#include "storage/rdb/module_items.h"
#include "values/filters/bloom_filter.h"
#include "values/filters/count_min_sketch.h"
#include "values/filters/cuckoo_filter.h"
#include "values/filters/top_k.h"

namespace spillway::rdb {
namespace {

ModuleWriter begin_value(RdbWriter& out, std::string_view name, const Body& body,
                         unsigned version) {
  return {out, name, body.head().expiry, {std::string(type_name(body.head().type)), version}};
}

void put_numbers(ModuleWriter& items, std::initializer_list<std::uint64_t> numbers) {
  for (const std::uint64_t number : numbers) items.put_unsigned(number);
}

void put_array(ModuleWriter& items, const ChunkedBytes& array) {
  items.begin_string(array.size());
  array.scan(0, array.size(), [&](std::uint64_t /*offset*/, std::string_view piece) {
    items.put_piece(piece);
    return true;
  });
}

// Calls `visit(place, entry, item)` for each place, where a vacant one has an empty item.
template <typename Visit>
void visit_heap(const TopK& top, Visit visit) {
  const LeaderHeap heap = top.heap();
  for (std::uint32_t place = 0; place < top.header().k; ++place) {
    const LeaderHeap::Entry entry = heap.at(place);
    if (entry.serial == 0) {
      visit(place, entry, std::string_view());
    } else {
      visit(place, entry, LeaderHeap::item_in(heap.record_of(entry)));
    }
  }
}

}  // namespace

void write_bloom_filter(RdbWriter& out, std::string_view name, Body& body) {
  const BloomFilter filter(body);
  ModuleWriter items = begin_value(out, name, body, kFilterVersion);
  put_numbers(items, {filter.items(), filter.layers(), filter.options(), filter.expansion()});
  for (std::size_t index = 0; index < filter.layers(); ++index) {
    const BloomLayer layer = filter.layer(index);
    items.put_unsigned(layer.capacity);
    items.put_double(layer.error);
    items.put_unsigned(layer.hashes);
    items.put_double(layer.bits_per_item);
    put_numbers(items, {layer.bits, layer.power});
    put_array(items, filter.array(index));
    items.put_unsigned(layer.items);
  }
  items.finish();
}

void write_cuckoo_filter(RdbWriter& out, std::string_view name, Body& body) {
  const CuckooFilter filter(body);
  const CuckooHeader& header = filter.header();
  ModuleWriter items = begin_value(out, name, body, kFilterVersion);
  put_numbers(items, {header.layers, header.buckets, header.items, header.deletions,
                      header.bucket_size, header.kicks_max, header.expansion});
  for (std::size_t layer = 0; layer < filter.layers(); ++layer) {
    items.put_unsigned(header.buckets_in(layer));
    put_array(items, filter.array(layer));
  }
  items.finish();
}

void write_count_min_sketch(RdbWriter& out, std::string_view name, Body& body) {
  const CountMinSketch sketch(body);
  ModuleWriter items = begin_value(out, name, body, kSketchVersion);
  put_numbers(items, {sketch.header().width, sketch.header().depth, sketch.header().total});
  put_array(items, sketch.array());
  items.finish();
}

void write_top_k(RdbWriter& out, std::string_view name, Body& body) {
  const TopK top(body);
  const TopK::Header& header = top.header();
  ModuleWriter items = begin_value(out, name, body, kSketchVersion);
  put_numbers(items, {header.k, header.width, header.depth});
  items.put_double(header.decay);
  put_array(items, top.array());

  items.begin_string(header.k * sizeof(SavedLeader));
  visit_heap(top, [&](std::uint32_t place, const LeaderHeap::Entry& entry, std::string_view item) {
    items.put_piece(plain_bytes(SavedLeader{.fingerprint = entry.fingerprint,
                                            .item_bytes = static_cast<std::uint32_t>(item.size()),
                                            .count = entry.count,
                                            .padding = place == 0 ? header.additions : 0}));
  });
  visit_heap(top, [&](std::uint32_t, const LeaderHeap::Entry&, std::string_view item) {
    items.begin_string(item.size() + 1);
    items.put_piece(item);
    items.put_piece({"\0", 1});
  });
  items.finish();
}

}  // namespace spillway::rdb
