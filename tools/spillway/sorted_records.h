#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "spillway/byte_buffer.h"
#include "tools/spillway/scratch_file.h"

namespace spillway::tool {

// Any number of records, in the order of their `<`. Add them all, then sort, then read. Beyond
// 32 MiB they are on disk.
template <typename Record>
class SortedRecords {
 public:
  void add(const Record& record) {
    if (held_.size() == kRunRecords) write_run();
    held_.push_back(record);
  }

  void sort() {
    if (file_.size() == 0) return std::sort(held_.begin(), held_.end());
    write_run();
    held_.shrink_to_fit();
    merge_runs();
  }

  std::uint64_t size() const { return file_.size() > 0 ? file_.size() : held_.size(); }

  Record at(std::uint64_t index) {
    if (index - first_held_ >= held_.size()) {
      first_held_ = index - index % kBlockRecords;
      read_block(first_held_, file_.size(), held_);
    }
    return held_[index - first_held_];
  }

  // The index of the first record that is not below `wanted`.
  std::uint64_t lower_bound(const Record& wanted) {
    std::uint64_t low = 0;
    for (std::uint64_t high = size(); low < high;) {
      const std::uint64_t middle = low + (high - low) / 2;
      if (at(middle) < wanted) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

 private:
  static constexpr std::size_t kRunRecords = 32 * kMiB / sizeof(Record);
  static constexpr std::size_t kBlockRecords = 8 * kKiB / sizeof(Record);

  struct Run {
    std::uint64_t unread = 0;
    std::uint64_t end = 0;
    // Reversed, so that the next is last.
    std::vector<Record> block;
  };

  void write_run() {
    std::sort(held_.begin(), held_.end());
    file_.append(held_);
    held_.clear();
  }

  void read_block(std::uint64_t first, std::uint64_t end, std::vector<Record>& block) const {
    block.resize(std::min<std::uint64_t>(end - first, kBlockRecords));
    file_.read(first, block);
  }

  bool refill(Run& run) const {
    if (!run.block.empty()) return true;
    read_block(run.unread, run.end, run.block);
    run.unread += run.block.size();
    std::ranges::reverse(run.block);
    return !run.block.empty();
  }

  void merge_runs() {
    const auto later = [](const Run& a, const Run& b) { return b.block.back() < a.block.back(); };
    std::vector<Run> runs;
    for (std::uint64_t first = 0; first < file_.size(); first += kRunRecords) {
      runs.push_back({first, std::min<std::uint64_t>(first + kRunRecords, file_.size())});
      refill(runs.back());
    }
    ScratchFile<Record> merged;
    for (std::ranges::make_heap(runs, later); !runs.empty();) {
      std::ranges::pop_heap(runs, later);
      held_.push_back(runs.back().block.back());
      runs.back().block.pop_back();
      if (refill(runs.back())) {
        std::ranges::push_heap(runs, later);
      } else {
        runs.pop_back();
      }
      if (held_.size() < 16 * kBlockRecords && !runs.empty()) continue;
      merged.append(held_);
      held_.clear();
    }
    file_ = std::move(merged);
  }

  std::vector<Record> held_;
  std::uint64_t first_held_ = 0;
  ScratchFile<Record> file_;
};

}  // namespace spillway::tool
