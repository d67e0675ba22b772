#include "engine/replication/backlog.h"

#include <spdlog/spdlog.h>

#include <algorithm>

namespace spillway {

void Backlog::reset(std::uint64_t offset) {
  start_ = end_ = offset;
  chunks_.clear();
  filed_chunks_ = 0;
}

void Backlog::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::size_t used = (end_ - start_) % kChunkBytes;
    if (used == 0) chunks_.emplace_back().bytes.room(kChunkBytes);
    const std::string_view piece = bytes.substr(0, kChunkBytes - used);
    chunks_.back().bytes.append(piece);
    end_ += piece.size();
    bytes.remove_prefix(piece.size());
  }
}

std::size_t Backlog::read(std::uint64_t from, std::uint64_t until, ByteBuffer& out) const {
  ensure(start_ <= from && from < until && until <= end_, "a backlog is read within its bounds");
  const Chunk& chunk = chunks_[(from - start_) / kChunkBytes];
  const std::size_t skipped = (from - start_) % kChunkBytes;
  const std::size_t bytes = std::min<std::uint64_t>(until - from, kChunkBytes - skipped);
  if (!chunk.file) {
    out.append(chunk.bytes.view().substr(skipped, bytes));
  } else if (chunk.file->read(chunk.file_offset + skipped, out.room(bytes).first(bytes)) == bytes) {
    out.extend(bytes);
  } else {
    throw StorageError("a file of the replication backlog has shrunk");
  }
  return bytes;
}

void Backlog::trim(std::uint64_t kept_from) {
  while (start_ + kChunkBytes <= std::min(kept_from, end_)) drop_first();
  while (memory_bytes() > std::max(room_.memory_bytes_max, 2 * kChunkBytes)) {
    if (file_next()) continue;
    for (std::size_t lost = filed_chunks_ + 1; lost > 0; --lost) drop_first();
  }
}

void Backlog::drop_first() {
  filed_chunks_ -= chunks_.front().file ? 1 : 0;
  chunks_.pop_front();
  start_ += kChunkBytes;
}

bool Backlog::file_next() {
  // A file's space comes back when its last chunk goes.
  constexpr std::uint64_t kFileBytes = 16 * kMiB;
  if (room_.spare_disk_bytes < kChunkBytes) return false;
  Chunk filed;
  if (filed_chunks_ > 0) {
    const Chunk& last = chunks_[filed_chunks_ - 1];
    filed = {.file = last.file, .file_offset = (last.file_offset + kChunkBytes) % kFileBytes};
  }
  try {
    if (filed.file_offset == 0)
      filed.file = room_.files.open(room_.directory, OpenMode::kAnonymous);
    filed.file->write(filed.file_offset, chunks_[filed_chunks_].bytes.view());
  } catch (const StorageError& error) {
    spdlog::error("The replication backlog cannot overflow to disk: {}", error.what());
    room_.spare_disk_bytes = 0;
    return false;
  }
  room_.spare_disk_bytes -= kChunkBytes;
  chunks_[filed_chunks_++] = std::move(filed);
  return true;
}

}  // namespace spillway
