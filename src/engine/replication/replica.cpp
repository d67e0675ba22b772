#include "engine/replication/replica.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace spillway {

bool Replica::feed(const Backlog& backlog, std::uint64_t until, UnixMillis now) {
  constexpr int kPiecesMax = 8;
  for (int piece = 0; piece < kPiecesMax; ++piece) {
    if (!client->replies.empty() || client->session.closing) return false;
    if (stage == Stage::kTakesFile) {
      read_file();
      heard_at = now;
    } else if (stage == Stage::kOnline && traits.wants_only_file) {
      client->disconnect();
    } else if (stage == Stage::kOnline && next_offset < until) {
      next_offset += backlog.read(next_offset, until, client->replies.tail);
    } else {
      return false;
    }
    client->send_replies();
  }
  return true;
}

void Replica::begin_file(std::shared_ptr<const SyncFile> ready) {
  file = std::move(ready);
  stage = Stage::kTakesFile;
  next_offset = file->point.offset;
  if (acknowledges) send(fmt::format("+FULLRESYNC {} {}\r\n", file->point.id, file->point.offset));
  send(fmt::format("${}\r\n", file->bytes));
}

void Replica::send(std::string_view bytes) const {
  client->replies.tail.append(bytes);
  client->send_replies();
}

void Replica::read_file() {
  const std::size_t bytes = std::min<std::uint64_t>(file->bytes - file_offset, 256 * kKiB);
  ByteBuffer& out = client->replies.tail;
  if (file->file->read(file_offset, out.room(bytes).first(bytes)) != bytes) {
    throw StorageError("the file of a full sync has shrunk");
  }
  out.extend(bytes);
  file_offset += bytes;
  if (file_offset < file->bytes) return;
  file.reset();
  stage = Stage::kOnline;
}

}  // namespace spillway
