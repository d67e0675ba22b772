#include "storage/aof/incr_writer.h"

#include <algorithm>
#include <string>
#include <utility>

#include "spillway/hash.h"

namespace spillway {
namespace {

// Well above this, a plain write and sync is quicker than writing zeros first.
constexpr std::size_t kSmallCommitBytes = 48 * kKiB;
constexpr std::uint64_t kFillBytesMax = 512 * kKiB;
constexpr std::uint64_t kForgetBytes = 2 * kMiB;
// Well under what the write gate leaves free.
constexpr std::uint64_t kAllocationBytesMax = 4 * kMiB;

}  // namespace

IncrWriter::IncrWriter(std::unique_ptr<File> file, const IncrHeader& header,
                       CommitNumber last_commit)
    : file_(std::move(file)), header_(header), last_commit_(last_commit) {
  const std::string line = header.format();
  file_->write(0, line);
  size_ = line.size();
  allocated_ = size_;
  allocate_through(size_);
  sync();
}

void IncrWriter::append(CommitNumber number, UnixMillis time, ByteBuffer& payload) {
  last_commit_ = number;
  write_commit({.time = time}, payload);
  unvouched_ = size_;
}

void IncrWriter::append_durably(CommitNumber number, UnixMillis time, ByteBuffer& payload) {
  // By the recent average, and with a margin, since each change of way wastes zeros or a read.
  typical_bytes_ = (7 * typical_bytes_ + std::min(payload.size(), 8 * kSmallCommitBytes)) / 8;
  small_commits_ = typical_bytes_ < (small_commits_ ? 2 : 1) * kSmallCommitBytes;
  if (synced_ != size_ || !small_commits_) {
    append(number, time, payload);
    return sync();
  }
  last_commit_ = number;
  add_trailer({.time = time}, payload);
  const std::uint64_t end = size_ + payload.size();
  // Writing over zeros changes no metadata, which makes a small sync much quicker.
  const std::size_t zeros = end > filled_ ? std::min(end, kFillBytesMax) : 0;
  filled_ = std::max(filled_, end + zeros);
  allocate_through(end + zeros);
  file_->append_durably(size_, payload.view(), zeros);
  size_ = end;
  synced_ = end;
  unvouched_ = end;
}

void IncrWriter::sync() {
  const std::uint64_t written = size_;
  if (written == synced_) return;
  file_->sync();
  synced_ = written;
  // The page cache is of more use to the store, and reusing pages is cheaper than taking new ones.
  const std::uint64_t behind = written - written % kForgetBytes;
  if (behind > forgotten_) file_->forget(forgotten_, behind - forgotten_);
  forgotten_ = behind;
}

bool IncrWriter::vouch(UnixMillis time) {
  if (unvouched_ == 0 || synced_ < unvouched_) return false;
  ByteBuffer nothing;
  write_commit({.time = time}, nothing);
  unvouched_ = 0;
  return true;
}

void IncrWriter::finish(UnixMillis time) {
  sync();
  ByteBuffer nothing;
  write_commit({.time = time, .last = true}, nothing);
  file_->truncate(size_);
  sync();
}

void IncrWriter::add_trailer(CommitTrailer trailer, ByteBuffer& payload) {
  trailer.number = last_commit_;
  trailer.payload_bytes = payload.size();
  trailer.payload_checksum = hash_bytes(payload.view(), 0);
  trailer.synced_bytes = synced_;
  payload.append(trailer.format(header_.salt, size_ + payload.size()));
}

void IncrWriter::write_commit(CommitTrailer trailer, ByteBuffer& payload) {
  add_trailer(trailer, payload);
  allocate_through(size_ + payload.size());
  file_->write(size_, payload.view());
  size_ += payload.size();
}

void IncrWriter::allocate_through(std::uint64_t end) {
  if (end < allocated_) return;
  const std::uint64_t ahead = end + std::clamp(end, kIncrPaddingUnit, kAllocationBytesMax);
  const std::uint64_t wanted = ahead - ahead % kIncrPaddingUnit;
  file_->allocate(allocated_, wanted - allocated_);
  allocated_ = wanted;
}

}  // namespace spillway
