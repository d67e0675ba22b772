#include "values/node.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>

#include "spillway/error.h"
#include "spillway/prefetch.h"

namespace spillway {
namespace {

constexpr std::size_t kNarrowOffsetMax = std::numeric_limits<std::uint16_t>::max();

// The first eight bytes, padded with zeros. Keys whose words differ sort as those do.
std::uint64_t first_word(std::string_view key) {
  if (key.size() >= 8) return load_big_endian(key.data());
  if (key.size() >= 4) {
    const std::uint64_t last = load_big_endian(&key[key.size() - 4], 4);
    return load_big_endian(key.data(), 4) << 32 | last << (64 - 8 * key.size());
  }
  std::uint64_t word = 0;
  for (std::size_t i = 0; i < key.size(); ++i) {
    word |= std::uint64_t{load<std::uint8_t>(&key[i])} << (56 - 8 * i);
  }
  return word;
}

// The same without a branch, for a key that eight readable bytes follow.
std::uint64_t first_word_unchecked(std::string_view key) {
  const std::size_t half_bits = 4 * std::min<std::size_t>(key.size(), 8);
  return load_big_endian(key.data()) & ~(~std::uint64_t{0} >> half_bits >> half_bits);
}

// `word` is the key's first. In an inner node, an equal key counts too.
template <bool kInner>
bool is_below(std::string_view other, std::string_view key, std::uint64_t word) {
  const std::uint64_t other_word =
      kInner && other.data() != nullptr ? first_word_unchecked(other) : first_word(other);
  if (other_word == word) [[unlikely]] {
    // Then a key that fits in its word is a prefix of the other.
    if (std::min(other.size(), key.size()) <= 8)
      return other.size() < key.size() + (kInner ? 1 : 0);
    return other.compare(key) < (kInner ? 1 : 0);
  }
  return other_word < word;
}

void add_to(char* number, std::int64_t change) {
  store(number, load<std::int64_t>(number) + change);
}

}  // namespace

std::string Node::encode(unsigned level, std::span<const Record> records) {
  ensure(level <= kLevelMask, "a tree has grown too deep");
  auto flags = static_cast<std::uint8_t>(level);
  if (std::ranges::all_of(records, &std::string_view::empty, &Record::key)) {
    flags |= kValuesOnly;
  } else if (std::ranges::all_of(records, &std::string_view::empty, &Record::value)) {
    flags |= kKeysOnly;
  }
  std::size_t stride = packed_bytes(flags, records.front());
  std::size_t data_bytes = 0;
  for (const Record& record : records) {
    if (data_bytes > kNarrowOffsetMax) flags |= kWideOffsets;
    const std::size_t size = packed_bytes(flags, record);
    if (size != stride || size > std::numeric_limits<std::uint8_t>::max()) stride = 0;
    data_bytes += size;
  }

  const std::size_t offset_bytes = stride != 0 ? 0 : (flags & kWideOffsets) != 0 ? 8 : 2;
  std::string bytes(header_bytes(level) + records.size() * offset_bytes + data_bytes, '\0');
  store(&bytes[0], flags);
  store(&bytes[1], static_cast<std::uint8_t>(stride));
  store(&bytes[2], static_cast<std::uint16_t>(records.size()));
  char* table = bytes.data() + header_bytes(level);
  char* const data = table + records.size() * offset_bytes;
  char* next = data;
  for (const Record& record : records) {
    const auto offset = static_cast<std::uint64_t>(next - data);
    std::memcpy(table, &offset, offset_bytes);
    table += offset_bytes;
    next = pack(flags, record, next);
    if (level > 0) {
      add_to_total(bytes.data(),
                   static_cast<std::int64_t>(load<PageLink>(record.value.data()).count));
    }
  }
  return bytes;
}

[[gnu::flatten]] Node::KeySpan Node::span_of(std::size_t index, KeySpan own) const {
  if (index > 0) own.low = first_word(record(index).key);
  if (index + 1 < count_) own.high = first_word(record(index + 1).key);
  return own;
}

// A search meets its cache misses one after another. Asked for at once, they overlap.
[[gnu::flatten]] Node::Window Node::prefetch_near(std::string_view key, KeySpan span) const {
  constexpr std::size_t kLineBytes = 64;
  Window window{0, count_};
  if (const std::uint64_t word = first_word(key); span.low < word && word < span.high) {
    const double share =
        static_cast<double>(word - span.low) / static_cast<double>(span.high - span.low);
    const auto guess = static_cast<std::size_t>(share * count_);
    // About twice the standard deviation of a random key's place.
    const std::size_t reach = 4 + count_ / 16;
    window = {guess - std::min(guess, reach), std::min<std::size_t>(guess + reach, count_)};
  }
  if (bytes().size() > 2 * kLineBytes * count_) {
    for (std::size_t index = window.first; index < window.end; ++index) prefetch(start_of(index));
  } else {
    const std::size_t end = boundary(window.end);
    for (std::size_t at = boundary(window.first); at < end; at += kLineBytes) prefetch(data_ + at);
  }
  return window;
}

[[gnu::flatten]] std::size_t Node::lower_bound(std::string_view key) const {
  return count_below<false>({0, count_}, key);
}

[[gnu::flatten]] std::size_t Node::lower_bound(std::string_view key, Window likely) const {
  const std::size_t found = count_below<false>(likely, key);
  if (found > likely.first && found < likely.end) return found;
  const Window rest = found == likely.end ? Window{found, count_} : Window{0, found};
  return count_below<false>(rest, key);
}

// Most keys are sought twice in a row: to prefetch or to look, and then to use or to edit. So
// recent answers are kept, by a hash and with no proof, and checking one is much quicker than a
// search.
[[gnu::flatten]] std::size_t Node::child_for(std::string_view key) const {
  constexpr unsigned kIndexBits = 11;
  thread_local std::array<std::uint16_t, std::size_t{1} << kIndexBits> recent{};
  const std::uint64_t word = first_word(key);
  std::uint16_t& child =
      recent[(word ^ std::bit_cast<std::uintptr_t>(begin_)) * 0x9e3779b97f4a7c15 >>
             (64 - kIndexBits)];
  const auto below = [&](std::size_t index) {
    return index == 0 || (index < count_ && is_below<true>(record(index).key, key, word));
  };
  if (!below(child) || below(child + 1U)) {
    child = static_cast<std::uint16_t>(count_below<true>({1, count_}, key) - 1);
  }
  return child;
}

// Which way a search goes cannot be predicted, so it takes no branch on that.
template <bool kInner>
std::size_t Node::count_below(Window window, std::string_view key) const {
  std::size_t first = window.first;
  if (first >= window.end) return first;
  const std::uint64_t word = first_word(key);
  const auto below = [&](std::size_t index) -> std::size_t {
    return is_below<kInner>(record(index).key, key, word) ? 1 : 0;
  };
  std::size_t left = window.end - first;
  // Three records are read side by side in the time of one.
  for (; left >= 8; left -= 3 * (left / 4)) {
    const std::size_t step = left / 4;
    const std::size_t last = first + step - 1;
    first += (below(last) + below(last + step) + below(last + 2 * step)) * step;
  }
  for (; left > 1; left -= left / 2) first += below(first + left / 2 - 1) * (left / 2);
  return first + below(first);
}

std::optional<std::size_t> Node::size_after(const Splice& splice) const {
  if (count_ == 0 || (flags_ & kWideOffsets) != 0) return std::nullopt;
  std::size_t size = bytes().size() - splice.removed * offset_bytes() -
                     (boundary(splice.first + splice.removed) - boundary(splice.first));
  for (const Record& record : splice.added) {
    const std::size_t packed = packed_bytes(flags_, record);
    if (((flags_ & kKeysOnly) != 0 && !record.value.empty()) ||
        ((flags_ & kValuesOnly) != 0 && !record.key.empty()) ||
        (stride_ != 0 && packed != stride_)) {
      return std::nullopt;
    }
    size += offset_bytes() + packed;
  }
  if (size > kNarrowOffsetMax) return std::nullopt;
  return size;
}

// From left to right, a node is: offsets that stay, offsets after the splice together with the
// records before it, and the records after it. The last two runs move.
void Node::apply(char* bytes, std::size_t size, const Splice& splice) {
  const Node node({bytes, size});
  const std::size_t width = node.offset_bytes();
  const std::size_t count = node.count_ - splice.removed + splice.added.size();
  const std::size_t start = node.boundary(splice.first);
  const std::size_t stop = node.boundary(splice.first + splice.removed);
  std::size_t new_stop = start;
  for (const Record& record : splice.added) new_stop += packed_bytes(node.flags_, record);

  char* const table = bytes + header_bytes(node.level());
  char* const data = table + count * width;
  const char* const middle = table + (splice.first + splice.removed) * width;
  char* const new_middle = table + (splice.first + splice.added.size()) * width;
  const auto move = [](char* to, const char* from, const char* end) {
    if (to != from && from != end) std::memmove(to, from, static_cast<std::size_t>(end - from));
  };
  if (new_middle < middle) move(new_middle, middle, node.data_ + start);
  move(data + new_stop, node.data_ + stop, node.end_);
  if (new_middle > middle) move(new_middle, middle, node.data_ + start);

  char* next = data + start;
  char* offset = table + splice.first * width;
  for (const Record& record : splice.added) {
    if (width != 0) store(offset, static_cast<std::uint16_t>(next - data));
    offset += width;
    next = pack(node.flags_, record, next);
  }
  if (const auto shift = static_cast<std::uint16_t>(new_stop - stop); shift != 0) {
    using Offsets [[gnu::vector_size(16)]] = std::uint16_t;
    for (; data - offset >= 16; offset += 16) store<Offsets>(offset, load<Offsets>(offset) + shift);
    for (; offset < data; offset += 2) {
      store(offset, static_cast<std::uint16_t>(load<std::uint16_t>(offset) + shift));
    }
  }
  store(bytes + 2, static_cast<std::uint16_t>(count));
}

void Node::add_to_total(char* bytes, std::int64_t change) { add_to(bytes + 4, change); }

void Node::add_to_link(std::span<char> bytes, std::size_t index, std::int64_t change) {
  const Node node({bytes.data(), bytes.size()});
  add_to(bytes.data() + (node.data_ - node.begin_) + node.end_offset(index) - 8, change);
}

std::size_t Node::packed_bytes(std::uint8_t flags, const Record& record) {
  const bool both = (flags & (kKeysOnly | kValuesOnly)) == 0;
  return (both ? varint_bytes(record.key.size()) : 0) + record.key.size() + record.value.size();
}

char* Node::pack(std::uint8_t flags, const Record& record, char* out) {
  if ((flags & (kKeysOnly | kValuesOnly)) == 0) {
    std::size_t size = record.key.size();
    for (; size >= 0x80; size >>= 7) *out++ = static_cast<char>(size | 0x80);
    *out++ = static_cast<char>(size);
  }
  out += record.key.copy(out, record.key.size());
  return out + record.value.copy(out, record.value.size());
}

}  // namespace spillway
