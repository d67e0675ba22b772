#include "engine/reply_queue.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "spillway/error.h"

namespace spillway {

template <typename Change>
void ReplyQueue::resize(Segment& segment, Change change) {
  const std::size_t before = segment.bytes.capacity();
  change(segment.bytes);
  room_.memory_bytes = room_.memory_bytes - before + segment.bytes.capacity();
  memory_bytes_ = memory_bytes_ - before + segment.bytes.capacity();
}

ReplyQueue::~ReplyQueue() {
  for (Segment& segment : retired_) drop_bytes(segment);
}

void ReplyQueue::take_back(std::uint64_t start) {
  gaps_.clear();
  if (overflowed_) return;
  tail.truncate(tail.size() - std::min<std::uint64_t>(tail.size(), end() - start));
  while (end() > start) {
    Segment& last = retired_.back();
    const std::uint64_t from_spool = std::min(last.spooled_bytes, end() - start);
    const std::size_t from_memory = std::min(last.bytes.size(), end() - start - from_spool);
    last.spooled_bytes -= from_spool;
    last.bytes.truncate(last.bytes.size() - from_memory);
    retired_bytes_ -= from_spool + from_memory;
    if (last.size() > 0) continue;
    drop_bytes(last);
    retired_.pop_back();
  }
}

std::string_view ReplyQueue::sendable() {
  for (; !retired_.empty() && retired_.front().size() == 0; retired_.pop_front()) {
    drop_bytes(retired_.front());
  }
  if (retired_.empty()) {
    spool_.reset();
  } else if (retired_.front().bytes.empty()) {
    unspool(retired_.front());
  }
  if (overflowed_) return {};
  const std::string_view next = retired_.empty() ? tail.view() : retired_.front().bytes.view();
  return held() ? next.substr(0, holds_.front().start - sent_) : next;
}

void ReplyQueue::mark_sent(std::size_t bytes) {
  sent_ += bytes;
  if (retired_.empty()) return tail.consume(bytes);
  retired_.front().bytes.consume(bytes);
  retired_bytes_ -= bytes;
}

void ReplyQueue::make_room() {
  constexpr std::size_t kUncountedBytesMax = 16 * kKiB;
  if (tail.size() > kUncountedBytesMax) retire_tail();
  if (!retired_.empty() && memory_short()) spool(retired_.front());
}

void ReplyQueue::retire_tail() {
  if (overflowed_ || (unsent_bytes_max != 0 && unsent_bytes() >= unsent_bytes_max)) {
    abandon();
    if (stops_command) throw CommandError("ERR the reply is too large");
    return;
  }
  keep_tail();
  // The first segment may well leave at once.
  if (retired_.size() > 1 && memory_short()) spool(retired_.back());
}

void ReplyQueue::open_gap() { gaps_.push_back({.tail_offset = tail.size()}); }

void ReplyQueue::fill_gap(std::string_view bytes) {
  const Gap gap = gaps_.back();
  gaps_.pop_back();
  if (overflowed_) return;
  if (!gap.segment) return tail.insert(gap.tail_offset, bytes);
  resize(retired_[*gap.segment], [bytes](ByteBuffer& before) { before.append(bytes); });
  retired_bytes_ += bytes.size();
}

void ReplyQueue::keep_tail() {
  std::size_t moved = 0;
  for (Gap& gap : gaps_) {
    if (gap.segment) continue;
    gap.segment = retired_.size();
    const std::string_view before = tail.view().substr(moved, gap.tail_offset - moved);
    resize(retired_.emplace_back(), [before](ByteBuffer& kept) { kept.append(before); });
    moved = gap.tail_offset;
  }
  retired_bytes_ += moved;
  tail.consume(moved);
  retired_bytes_ += tail.size();
  resize(retired_.emplace_back(), [this](ByteBuffer& kept) { kept = std::exchange(tail, {}); });
}

void ReplyQueue::spool(Segment& segment) {
  if (overflowed_ || segment.spool_offset) return;
  const auto keep_in_memory = [this](std::string_view reason) {
    if (room_.memory_bytes > room_.memory_bytes_without_disk) overflow(reason);
  };
  if (segment.bytes.size() > room_.spare_disk_bytes) {
    return keep_in_memory("the disk is short of room");
  }
  room_.spare_disk_bytes -= segment.bytes.size();
  try {
    if (!spool_) {
      spool_ = room_.files.open(room_.directory, OpenMode::kAnonymous);
      spool_size_ = 0;
    }
    spool_->write(spool_size_, segment.bytes.view());
  } catch (const StorageError& error) {
    return keep_in_memory(error.what());
  }
  segment.spool_offset = spool_size_;
  segment.spooled_bytes = segment.bytes.size();
  spool_size_ += segment.spooled_bytes;
  drop_bytes(segment);
}

void ReplyQueue::drop_bytes(Segment& segment) {
  resize(segment, [](ByteBuffer& bytes) { bytes = ByteBuffer(); });
}

void ReplyQueue::unspool(Segment& segment) {
  const std::size_t bytes = std::min<std::uint64_t>(segment.spooled_bytes, 64 * kKiB);
  std::span<char> into;
  resize(segment, [&](ByteBuffer& buffer) { into = buffer.room(bytes).first(bytes); });
  try {
    if (spool_->read(*segment.spool_offset, into) != bytes) return overflow("their file shrank");
  } catch (const StorageError& error) {
    return overflow(error.what());
  }
  segment.bytes.extend(bytes);
  *segment.spool_offset += bytes;
  segment.spooled_bytes -= bytes;
}

void ReplyQueue::overflow(std::string_view reason) {
  spdlog::warn("Closing a client whose unread replies cannot be kept: {}", reason);
  abandon();
}

}  // namespace spillway
