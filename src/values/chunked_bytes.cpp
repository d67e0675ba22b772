#include "values/chunked_bytes.h"

#include <algorithm>

namespace spillway {

void ChunkedBytes::scan_stored(std::uint64_t offset, std::uint64_t count, Take take) const {
  if (count == 0) return;
  const std::uint64_t end = offset + count;
  const Address first = address_of(offset);
  const ChunkKey key(first.chunk);
  // Unlike `seek`, `find` never reads the next leaf.
  const bool in_one_chunk = first.offset + count <= chunk_bytes_;
  for (Cursor chunk = in_one_chunk ? tree_.find(key) : tree_.seek(key); chunk.valid();
       chunk.next()) {
    const std::uint64_t start = start_of(load_big_endian(chunk.key().data(), sizeof first.chunk));
    if (start >= end) return;
    offset = std::max(offset, start);
    const std::string_view piece = chunk.value().substr(offset - start, end - offset);
    if (!take(offset, piece) || offset + piece.size() == end) return;
  }
}

void ChunkedBytes::scan(std::uint64_t offset, std::uint64_t count, Take take) const {
  const std::uint64_t end = offset + count;
  bool wanted = true;
  const auto pass = [&](std::string_view piece) {
    wanted = wanted && take(offset, piece);
    offset += piece.size();
  };
  const auto pass_zeros_up_to = [&](std::uint64_t stop) {
    while (wanted && offset < stop) pass({kZeros.data(), std::min(kZeros.size(), stop - offset)});
  };
  scan_stored(offset, count, [&](std::uint64_t start, std::string_view piece) {
    pass_zeros_up_to(start);
    pass(piece);
    return wanted;
  });
  pass_zeros_up_to(end);
}

void ChunkedBytes::read(std::uint64_t offset, std::span<char> out) const {
  std::ranges::fill(out, '\0');
  scan_stored(offset, out.size(), [&](std::uint64_t start, std::string_view piece) {
    piece.copy(out.data() + (start - offset), piece.size());
    return true;
  });
}

std::uint64_t ChunkedBytes::next_stored(std::uint64_t offset) const {
  std::uint64_t next = size_;
  scan_stored(offset, size_ - offset, [&](std::uint64_t start, std::string_view /*piece*/) {
    next = start;
    return false;
  });
  return next;
}

void ChunkedBytes::write(std::uint64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const Address address = address_of(offset);
    const std::string_view part = bytes.substr(0, chunk_bytes_ - address.offset);
    const Cursor place = tree_.find(ChunkKey(address.chunk));
    if (place.valid()) {
      part.copy(tree_.edit_value(place).data() + address.offset, part.size());
    } else if (part != std::string_view(kZeros.data(), part.size())) {
      add_chunk(place, address, part);
    }
    offset += part.size();
    bytes.remove_prefix(part.size());
  }
}

void ChunkedBytes::erase() {
  const std::uint64_t first = tree_.rank_of(ChunkKey(first_chunk_));
  tree_.erase_range(first, tree_.rank_of(ChunkKey(end_chunk())) - first);
}

void ChunkedBytes::add_chunk(const Cursor& place, Address address, std::string_view part) {
  std::array<char, kChunkBytesMax> chunk{};
  part.copy(chunk.data() + address.offset, part.size());
  const std::size_t size = std::min(chunk_bytes_, size_ - start_of(address.chunk));
  tree_.insert(place, {ChunkKey(address.chunk), {chunk.data(), size}});
}

}  // namespace spillway
