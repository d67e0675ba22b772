#include "engine/reply_queue.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "spillway/error.h"

namespace spillway {

ReplyQueue::~ReplyQueue() {
  for (const Segment& segment : retired_) room_.memory_bytes -= segment.bytes.size();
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
    room_.memory_bytes -= from_memory;
    retired_bytes_ -= from_spool + from_memory;
    if (last.size() == 0) retired_.pop_back();
  }
}

std::string_view ReplyQueue::sendable() {
  while (!retired_.empty() && retired_.front().size() == 0) retired_.pop_front();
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
  room_.memory_bytes -= bytes;
}

void ReplyQueue::retire_tail() {
  if (overflowed_) return tail.clear();
  // The first segment is likely to leave at once, and is in memory already.
  if (retired_.empty() || room_.memory_bytes + tail.size() <= room_.memory_bytes_max) {
    return keep_tail();
  }
  if (!room_.disk_has_room) return overflow("the disk is short of room");
  try {
    spool_tail();
  } catch (const StorageError& error) {
    overflow(error.what());
  }
}

void ReplyQueue::open_gap() {
  keep_tail();
  gaps_.push_back(retired_.size() - 1);
}

void ReplyQueue::fill_gap(std::string_view bytes) {
  retired_[gaps_.back()].bytes.append(bytes);
  gaps_.pop_back();
  retired_bytes_ += bytes.size();
  room_.memory_bytes += bytes.size();
}

void ReplyQueue::keep_tail() {
  retired_bytes_ += tail.size();
  room_.memory_bytes += tail.size();
  retired_.push_back({.bytes = std::move(tail)});
}

void ReplyQueue::spool_tail() {
  if (!spool_) {
    spool_ = room_.files.open(room_.directory, OpenMode::kAnonymous);
    spool_size_ = 0;
  }
  spool_->write(spool_size_, tail.view());
  retired_.push_back({.spool_offset = spool_size_, .spooled_bytes = tail.size()});
  spool_size_ += tail.size();
  retired_bytes_ += tail.size();
  tail = ByteBuffer();
}

void ReplyQueue::unspool(Segment& segment) {
  const std::size_t bytes = std::min<std::uint64_t>(segment.spooled_bytes, kMiB);
  try {
    if (spool_->read(segment.spool_offset, segment.bytes.room(bytes).first(bytes)) != bytes) {
      return overflow("their file shrank");
    }
  } catch (const StorageError& error) {
    return overflow(error.what());
  }
  segment.bytes.extend(bytes);
  segment.spool_offset += bytes;
  segment.spooled_bytes -= bytes;
  room_.memory_bytes += bytes;
}

void ReplyQueue::overflow(std::string_view reason) {
  spdlog::warn("Closing a client whose unread replies cannot be kept: {}", reason);
  overflowed_ = true;
  tail.clear();
}

}  // namespace spillway
