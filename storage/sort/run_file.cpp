#include "storage/sort/run_file.h"

#include <algorithm>
#include <iterator>

#include "spillway/error.h"
#include "spillway/hash.h"

namespace spillway {
namespace {

// Of the frames that follow it.
struct BlockHeader {
  std::uint64_t bytes = 0;
  std::uint64_t checksum = 0;
};

constexpr std::size_t kWriteBytes = 256 * kKiB;
constexpr std::size_t kMarksPerRun = 32;

}  // namespace

SortedRun SortedRun::in_memory(RecordBatch& batch) {
  SortedRun run;
  run.frames.room(batch.bytes());
  batch.visit_sorted([&](const FramedRecord& record) {
    run.frames.append(record.frame());
    return true;
  });
  return run;
}

SortedRun RunFile::write(std::uint64_t bytes, absl::FunctionRef<void(VisitRecord)> visit_sorted) {
  SortedRun run{.end = size_};
  ByteBuffer out;
  std::size_t block_start = 0;
  const auto end_block = [&] {
    const std::string_view frames = out.view().substr(block_start + sizeof(BlockHeader));
    store(out.data() + block_start, BlockHeader{frames.size(), hash_bytes(frames, 0)});
    block_start = out.size();
  };
  const auto flush = [&] {
    file_->write(run.end, out.view());
    run.end += out.size();
    out.clear();
    block_start = 0;
  };

  visit_sorted([&](const FramedRecord& record) {
    if (out.size() == block_start) {
      const std::uint64_t offset = run.end + block_start;
      if (run.marks.empty() || offset - run.marks.back().offset >= bytes / kMarksPerRun) {
        run.marks.push_back({record.prefix(), offset});
      }
      append_little_endian(out, BlockHeader{});
    }
    out.append(record.frame());
    if (out.size() - block_start < block_bytes_) return true;
    end_block();
    if (out.size() >= kWriteBytes) flush();
    return true;
  });
  if (out.size() > block_start) end_block();
  flush();
  size_ = run.end;
  return run;
}

RunReader::RunReader(const RunFile* file, const SortedRun& run, std::uint64_t first_prefix)
    : file_(file), end_(run.end), frames_(run.frames.view()) {
  if (!run.marks.empty()) {
    // The block before the first mark that is not less may have such records too.
    const auto mark =
        std::ranges::lower_bound(run.marks, first_prefix, {}, &SortedRun::Mark::prefix);
    offset_ = (mark == run.marks.begin() ? mark : std::prev(mark))->offset;
    read(sizeof(BlockHeader));
    read_block();
  }
  while (valid() && record().prefix() < first_prefix) next();
}

void RunReader::read_block() {
  if (offset_ == end_) return;
  const auto header = load<BlockHeader>(buffer_.data() + buffer_.size() - sizeof(BlockHeader));
  buffer_.clear();
  read(std::min(header.bytes + sizeof header, end_ - offset_));
  frames_ = buffer_.view().substr(0, header.bytes);
  if (hash_bytes(frames_, 0) != header.checksum) {
    throw StorageError("a temporary file in " + file_->directory_ + " is damaged");
  }
}

void RunReader::read(std::uint64_t bytes) {
  if (file_->file_->read(offset_, buffer_.room(bytes).first(bytes)) != bytes) {
    throw StorageError("a temporary file in " + file_->directory_ + " has shrunk");
  }
  buffer_.extend(bytes);
  offset_ += bytes;
}

}  // namespace spillway
