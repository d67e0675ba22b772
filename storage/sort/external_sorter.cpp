#include "storage/sort/external_sorter.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <tuple>

#include "spillway/error.h"

namespace spillway {
namespace {

// A merge holds a block of each run, and so many take about the memory of one batch.
constexpr std::size_t kMergedRunsMax = 512;

// The next record of a run.
struct Front {
  std::uint64_t prefix = 0;
  RunReader* reader = nullptr;

  // Readers are in the order of their runs.
  bool operator>(const Front& other) const {
    if (prefix != other.prefix) return prefix > other.prefix;
    return std::tuple(reader->record().key(), reader) >
           std::tuple(other.reader->record().key(), other.reader);
  }
};

// Half the work of a pop and a push, and next to none while one run stays the least.
void sink_top(std::vector<Front>& heap) {
  const Front top = heap.front();
  std::size_t hole = 0;
  for (std::size_t child = 1; child < heap.size(); child = 2 * hole + 1) {
    if (child + 1 < heap.size()) child += heap[child] > heap[child + 1] ? 1 : 0;
    if (heap[child] > top) break;
    heap[hole] = heap[child];
    hole = child;
  }
  heap[hole] = top;
}

}  // namespace

void ExternalSorter::write_batch() {
  if (written_.valid()) written_.get();
  std::swap(filling_, writing_);
  written_ = std::async(std::launch::async, [this] {
    const absl::Cleanup clear = [this] { writing_.clear(); };
    try {
      if (!file_) {
        block_bytes_ = std::clamp(writing_.bytes() / kMergedRunsMax, 4 * kKiB, 64 * kKiB);
        file_ = std::make_unique<RunFile>(files_, directory_, block_bytes_);
      }
      runs_.push_back(
          file_->write(writing_.bytes(), [&](VisitRecord visit) { writing_.visit_sorted(visit); }));
    } catch (const StorageError&) {
      runs_.push_back(SortedRun::in_memory(writing_));
      throw;
    }
  });
}

void ExternalSorter::visit_sorted(VisitRecord visit) {
  if (!written_.valid() && runs_.empty()) return filling_.visit_sorted(visit);
  end_runs();
  visit_sorted({}, visit);
}

std::vector<ExternalSorter::Range> ExternalSorter::split(std::size_t count) {
  end_runs();
  std::vector<std::uint64_t> samples;
  for (const SortedRun& run : runs_) {
    for (const SortedRun::Mark& mark : run.marks) samples.push_back(mark.prefix);
  }
  std::ranges::sort(samples);
  std::vector<Range> ranges(1);
  for (std::size_t part = 1; part < count && !samples.empty(); ++part) {
    const std::uint64_t first = samples[samples.size() * part / count];
    if (first == ranges.back().first) continue;
    ranges.back().last = first - 1;
    ranges.push_back({.first = first});
  }
  return ranges;
}

void ExternalSorter::clear() {
  runs_.clear();
  file_.reset();
}

void ExternalSorter::merge(std::span<const SortedRun> runs, Range range, VisitRecord visit) const {
  std::vector<RunReader> readers;
  readers.reserve(runs.size());
  std::vector<Front> heap;
  for (const SortedRun& run : runs) {
    RunReader& reader = readers.emplace_back(file_.get(), run, range.first);
    if (reader.valid()) heap.push_back({reader.record().prefix(), &reader});
  }
  std::make_heap(heap.begin(), heap.end(), std::greater<>());
  while (!heap.empty() && heap.front().prefix <= range.last) {
    RunReader& least = *heap.front().reader;
    if (!visit(least.record())) return;
    least.next();
    if (least.valid()) {
      heap.front().prefix = least.record().prefix();
    } else {
      heap.front() = heap.back();
      heap.pop_back();
    }
    if (!heap.empty()) sink_top(heap);
  }
}

// Only neighbours are merged, which keeps equal keys in their order.
void ExternalSorter::merge_into_fewer_runs() {
  auto next_file = std::make_unique<RunFile>(files_, directory_, block_bytes_);
  std::vector<SortedRun> next_runs;
  for (std::span<const SortedRun> rest = runs_; !rest.empty();) {
    const auto group = rest.first(std::min(rest.size(), kMergedRunsMax));
    rest = rest.subspan(group.size());
    std::uint64_t bytes = 0;
    for (const SortedRun& run : group) bytes += run.bytes();
    next_runs.push_back(
        next_file->write(bytes, [&](VisitRecord visit) { merge(group, {}, visit); }));
  }
  file_ = std::move(next_file);
  runs_ = std::move(next_runs);
}

void ExternalSorter::end_runs() {
  try {
    if (written_.valid()) written_.get();
    writing_ = {};
    while (runs_.size() > kMergedRunsMax) merge_into_fewer_runs();
  } catch (const StorageError&) {
    // Every record is still in a run, so a disk without room costs only memory.
  }
  runs_.push_back(SortedRun::in_memory(filling_));
  filling_ = {};
}

}  // namespace spillway
