#include "storage/store/bulk_writer.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <future>
#include <thread>
#include <utility>

#include "storage/store/checkpoint_writer.h"
#include "storage/store/records.h"

namespace spillway {
namespace {

constexpr std::size_t kIndexBytes = 2;

struct ExpiryNote {
  ValueType type;
  bool simple;
};

}  // namespace

// Hands the store its files as they fill, so that it can place them while more are written.
class BulkWriter::Output {
 public:
  Output(Store& store, const std::atomic<bool>& cancelled) : store_(store), cancelled_(cancelled) {}

  CheckpointWriter& writer_for(const FramedRecord& record) {
    constexpr std::size_t kIngestionBytes = 224 * kMiB;
    if (bytes_ >= kIngestionBytes) commit();
    bytes_ += record.frame().size();
    return writer_ ? *writer_ : writer_.emplace(store_);
  }
  bool wanted() const { return !cancelled_.load(std::memory_order_relaxed); }
  void commit() {
    if (writer_ && wanted()) writer_->commit_early();
    writer_.reset();
    bytes_ = 0;
  }

 private:
  Store& store_;
  const std::atomic<bool>& cancelled_;
  std::optional<CheckpointWriter> writer_;
  std::size_t bytes_ = 0;
};

BulkWriter::BulkWriter(Store& store, std::size_t batch_bytes)
    : store_(store),
      batch_bytes_(batch_bytes),
      heads_(store.files(), store.path()),
      expiries_(store.files(), store.path()) {}

void BulkWriter::add(KeyspaceId keyspace, const PlacedName& key, const Head& head,
                     std::uint64_t origin) {
  if (keyspaces_.empty() || keyspaces_.back() < keyspace) keyspaces_.push_back(keyspace);
  const auto found = std::ranges::lower_bound(keyspaces_, keyspace);
  const auto index = static_cast<std::uint64_t>(found - keyspaces_.begin());
  ensure(*found == keyspace && index >> (8 * kIndexBytes) == 0, "keyspaces come in rising order");

  append_big_endian(key_, index, kIndexBytes);
  append_big_endian(key_, key.position, records::kPositionBytes);
  key_.append(key.name);
  append_little_endian(value_, origin);
  append_little_endian(value_, head.type);
  records::append_head(value_, head);
  take(heads_);

  const Expiry due = head.due();
  if (!due) return;
  append_big_endian(key_, index, kIndexBytes);
  records::append_due(key_, *due);
  key_.append(key.name);
  append_little_endian(value_, ExpiryNote{head.type, head.simple()});
  take(expiries_);
}

std::optional<BulkWriter::Repeat> BulkWriter::write(std::atomic<bool>& cancelled) {
  const absl::Cleanup free_files = [this] {
    heads_.clear();
    expiries_.clear();
  };
  const std::size_t threads = std::clamp(std::thread::hardware_concurrency(), 1U, 4U);
  const std::vector<ExternalSorter::Range> head_ranges = heads_.split(threads);
  const std::vector<ExternalSorter::Range> expiry_ranges = expiries_.split(threads);
  std::vector<std::future<std::optional<Repeat>>> parts;
  for (std::size_t part = 0; part < std::max(head_ranges.size(), expiry_ranges.size()); ++part) {
    parts.push_back(std::async(std::launch::async, [&, part]() -> std::optional<Repeat> {
      absl::Cleanup stop_others = [&] { cancelled = true; };
      Output output(store_, cancelled);
      if (part < head_ranges.size()) {
        if (auto repeat = write_heads(head_ranges[part], output)) return repeat;
      }
      if (part < expiry_ranges.size()) write_expiries(expiry_ranges[part], output);
      output.commit();
      std::move(stop_others).Cancel();
      return std::nullopt;
    }));
  }
  for (auto& part : parts) {
    if (std::optional<Repeat> repeat = part.get()) return repeat;
  }
  return std::nullopt;
}

std::optional<BulkWriter::Repeat> BulkWriter::write_heads(ExternalSorter::Range range,
                                                          Output& output) const {
  std::optional<Repeat> repeat;
  std::string previous;
  heads_.visit_sorted(range, [&](const FramedRecord& record) {
    const std::string_view key = record.key();
    const KeyspaceId keyspace = keyspaces_[load_big_endian(key.data(), kIndexBytes)];
    const PlacedName placed{load_big_endian(key.data() + kIndexBytes, records::kPositionBytes),
                            key.substr(kIndexBytes + records::kPositionBytes)};
    std::string_view value = record.value();
    const auto origin = records::take<std::uint64_t>(value);
    const auto type = records::take<ValueType>(value);
    if (key == previous) {
      repeat = Repeat{keyspace, std::string(placed.name), origin};
      return false;
    }
    previous = key;
    output.writer_for(record).put_head(keyspace, placed, records::parse_head(type, value));
    return output.wanted();
  });
  return repeat;
}

void BulkWriter::write_expiries(ExternalSorter::Range range, Output& output) const {
  std::string previous;
  expiries_.visit_sorted(range, [&](const FramedRecord& record) {
    const std::string_view key = record.key();
    // A key that came twice is for whoever writes its head to report.
    if (key == previous) return true;
    previous = key;
    const auto note = load<ExpiryNote>(record.value().data());
    output.writer_for(record).put_expiry(keyspaces_[load_big_endian(key.data(), kIndexBytes)],
                                         {records::load_due(key.data() + kIndexBytes),
                                          key.substr(kIndexBytes + 8), note.type, note.simple});
    return output.wanted();
  });
}

void BulkWriter::take(ExternalSorter& sorter) {
  if (sorter.batch_bytes() > batch_bytes_) sorter.write_batch();
  sorter.add(key_.view(), value_.view());
  key_.clear();
  value_.clear();
}

}  // namespace spillway
