#include "commands/filters/chunk_transfer.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "commands/filters/filter_requests.h"
#include "values/filters/bloom_filter.h"
#include "values/filters/cuckoo_filter.h"

namespace spillway::filters {
namespace {

constexpr std::int64_t kHeaderPosition = 1;
constexpr std::uint64_t kDumpedBytesMax = 16 * kMiB;

// The headers, as RedisBloom lays them out. A Bloom filter's is followed by its layers.
struct [[gnu::packed]] DumpedBloom {
  std::uint64_t items;
  std::uint32_t layers;
  std::uint32_t options;
  std::uint32_t expansion;
};

struct [[gnu::packed]] DumpedLayer {
  std::uint64_t bytes;
  std::uint64_t bits;
  std::uint64_t items;
  double error;
  double bits_per_item;
  std::uint32_t hashes;
  std::uint64_t capacity;
  std::uint8_t power;
};

struct [[gnu::packed]] DumpedCuckoo {
  std::uint64_t items;
  std::uint64_t buckets;
  std::uint64_t deletions;
  std::uint64_t layers;
  std::uint16_t bucket_size;
  std::uint16_t kicks_max;
  std::uint16_t expansion;
};

struct Place {
  std::uint64_t room() const { return array.size() - offset; }

  ChunkedBytes array;
  std::uint64_t offset;
};

// Of the byte that follows `position`.
template <typename Filter>
std::optional<Place> place_after(const Filter& filter, std::int64_t position) {
  if (position < kHeaderPosition) return std::nullopt;
  auto offset = static_cast<std::uint64_t>(position - kHeaderPosition);
  for (std::size_t layer = 0; layer < filter.layers(); ++layer) {
    const ChunkedBytes array = filter.array(layer);
    if (offset < array.size()) return Place{array, offset};
    offset -= array.size();
  }
  return std::nullopt;
}

void reply_header(resp::ReplyWriter& reply, std::string_view header) {
  reply.integer(kHeaderPosition);
  reply.bulk(header);
}

void reply_chunk(resp::ReplyWriter& reply, std::int64_t position, const Place& place) {
  const std::uint64_t size = std::min(place.room(), kDumpedBytesMax);
  reply.integer(position + static_cast<std::int64_t>(size));
  reply.begin_bulk(size);
  place.array.scan(place.offset, size, [&](std::uint64_t /*offset*/, std::string_view piece) {
    reply.bulk_piece(piece);
    return true;
  });
  reply.end_bulk();
}

std::string header_of(const BloomFilter& filter) {
  std::string header;
  append_little_endian(header,
                       DumpedBloom{filter.items(), static_cast<std::uint32_t>(filter.layers()),
                                   filter.options(), filter.expansion()});
  for (std::size_t index = 0; index < filter.layers(); ++index) {
    const BloomLayer layer = filter.layer(index);
    append_little_endian(header,
                         DumpedLayer{layer.bits / 8, layer.bits, layer.items, layer.error,
                                     layer.bits_per_item, static_cast<std::uint32_t>(layer.hashes),
                                     layer.capacity, static_cast<std::uint8_t>(layer.power)});
  }
  return header;
}

// False for bytes that are no header.
bool create_from_header(BloomFilter& filter, std::string_view bytes) {
  if (bytes.size() <= sizeof(DumpedBloom)) return false;
  const auto header = load<DumpedBloom>(bytes.data());
  bytes.remove_prefix(sizeof header);
  if (bytes.size() != header.layers * sizeof(DumpedLayer)) return false;
  if (!filter.set_options(header.options, header.expansion)) return false;
  for (; !bytes.empty(); bytes.remove_prefix(sizeof(DumpedLayer))) {
    const auto dumped = load<DumpedLayer>(bytes.data());
    const BloomLayer layer = {.capacity = dumped.capacity,
                              .items = dumped.items,
                              .bits = dumped.bits,
                              .error = dumped.error,
                              .bits_per_item = dumped.bits_per_item,
                              .hashes = dumped.hashes,
                              .power = dumped.power};
    if (dumped.bytes != dumped.bits / 8 || !filter.add_layer(layer)) return false;
  }
  return filter.items() == header.items;
}

CuckooHeader parse_cuckoo_header(std::string_view bytes) {
  if (bytes.size() != sizeof(DumpedCuckoo)) throw CommandError("Invalid header");
  const auto dumped = load<DumpedCuckoo>(bytes.data());
  const CuckooHeader header = {.buckets = dumped.buckets,
                               .items = dumped.items,
                               .deletions = dumped.deletions,
                               .layers = static_cast<std::uint16_t>(dumped.layers),
                               .bucket_size = dumped.bucket_size,
                               .kicks_max = dumped.kicks_max,
                               .expansion = dumped.expansion};
  if (header.layers != dumped.layers || !header.valid()) {
    throw CommandError("Couldn't create filter!");
  }
  return header;
}

}  // namespace

void dump_bloom_chunk(CommandContext& ctx) {
  const auto filter = open_existing<BloomFilter>(ctx, Lookup::kRead, kNotFound);
  const std::int64_t position = ctx.args().integer(2, "Second argument must be numeric");
  ctx.reply().array(2);
  if (position == 0) return reply_header(ctx.reply(), header_of(filter));
  if (const auto place = place_after(filter, position)) {
    return reply_chunk(ctx.reply(), position, *place);
  }
  ctx.reply().integer(0);
  ctx.reply().bulk("");
}

void load_bloom_chunk(CommandContext& ctx) {
  constexpr const char* kBadData = "ERR received bad data";
  const std::int64_t position = ctx.args().integer(2, "ERR Second argument must be numeric");
  const std::string_view bytes = ctx.args().bytes(3);
  const auto filter = ctx.open<BloomFilter>(1, Lookup::kWrite);
  if (!filter.exists()) {
    if (position != kHeaderPosition) throw CommandError(kNotFound);
    Drafted<BloomFilter> created(ctx.unit());
    if (!create_from_header(created, bytes)) throw CommandError(kBadData);
    created.draft().store_in(filter.key());
    return ctx.reply().ok();
  }

  if (position <= 0 || position < std::ssize(bytes)) throw CommandError(kBadData);
  std::optional<Place> place = place_after(filter, position - std::ssize(bytes));
  if (!place) throw CommandError("ERR invalid offset - no link found");
  if (bytes.size() > place->room()) {
    throw CommandError("ERR invalid chunk - Too big for current filter");
  }
  place->array.write(place->offset, bytes);
  ctx.reply().ok();
}

void dump_cuckoo_chunk(CommandContext& ctx) {
  const std::int64_t position = ctx.args().integer(2, {.min = 0}, "Invalid position");
  const auto filter = open_existing<CuckooFilter>(ctx, Lookup::kRead, kNotFound);
  const CuckooHeader& header = filter.header();
  ctx.reply().array(2);
  if (header.items > 0 && position == 0) {
    const DumpedCuckoo dumped = {header.items,    header.buckets,     header.deletions,
                                 header.layers,   header.bucket_size, header.kicks_max,
                                 header.expansion};
    return reply_header(ctx.reply(), plain_bytes(dumped));
  }
  if (const auto place = place_after(filter, position); place && header.items > 0) {
    return reply_chunk(ctx.reply(), position, *place);
  }
  ctx.reply().integer(0);
  ctx.reply().null();
}

void load_cuckoo_chunk(CommandContext& ctx) {
  const std::int64_t position = ctx.args().integer(2, "Invalid position");
  if (position == 0) throw CommandError("Invalid position");
  const std::string_view bytes = ctx.args().bytes(3);
  if (position == kHeaderPosition) {
    auto created = open_new<CuckooFilter>(ctx, kExists);
    created.create(parse_cuckoo_header(bytes));
    return ctx.reply().ok();
  }

  const auto filter = open_existing<CuckooFilter>(ctx, Lookup::kWrite, kNotFound);
  std::optional<Place> place;
  if (position > 0 && !bytes.empty()) place = place_after(filter, position - std::ssize(bytes));
  if (!place || bytes.size() > place->room()) throw CommandError("Couldn't load chunk!");
  place->array.write(place->offset, bytes);
  ctx.reply().ok();
}

}  // namespace spillway::filters
