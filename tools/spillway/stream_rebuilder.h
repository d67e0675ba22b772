#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "storage/rdb/rdb_reader.h"
#include "tools/spillway/output.h"
#include "tools/spillway/sorted_records.h"

namespace spillway::tool {

// Writes the commands that make one stream, with its groups.
//
// A group may have entries pending that the stream no longer holds, but only an entry that exists
// can be claimed. So a stand-in is added under each such ID, and removed at the end. Since entries
// can only be added in order, these IDs must be known first.
class StreamRebuilder final : public rdb::ValueVisitor {
 public:
  // `scout` is a second reader, at the same key. The name must outlive this.
  StreamRebuilder(Output& out, std::string_view name, RdbReader& scout);

  void finish();

 private:
  struct Pending {
    bool operator<(const Pending& other) const { return id < other.id; }

    rdb::StreamId id;
    UnixMillis delivered;
    std::uint64_t deliveries = 0;
  };

  void stream_entry(rdb::StreamId id, std::span<const std::string_view> words, bool) override;
  void stream_summary(const rdb::StreamSummary& summary) override;
  void stream_group(std::string_view name, rdb::StreamId last_id,
                    std::optional<std::uint64_t> entries_read) override;
  void stream_pending(rdb::StreamId id, UnixMillis delivered, std::uint64_t deliveries) override;
  void stream_consumer(std::string_view name, UnixMillis, std::optional<UnixMillis>) override;
  void stream_owned(rdb::StreamId id) override;
  void stream_released(rdb::StreamId id) override;
  void stream_token_limits(std::uint64_t seconds, std::uint64_t count) override;
  void stream_token(std::string_view producer, std::string_view token, rdb::StreamId id) override;

  void add_stand_ins(std::optional<rdb::StreamId> before);
  void set_counters(rdb::StreamId last_id, std::uint64_t entries_added);
  Pending find_pending(rdb::StreamId id);
  void put(std::initializer_list<std::string_view> words);

  Output& out_;
  const std::string_view name_;
  const RdbReader& scout_;
  rdb::StreamSummary summary_;

  // The IDs that groups and producers refer to, and how many of them have been passed.
  SortedRecords<rdb::StreamId> referred_;
  std::uint64_t referred_passed_ = 0;
  rdb::StreamId last_added_;
  bool has_entries_ = false;
  std::uint64_t stand_ins_ = 0;
  // Those after the first real entry.
  SortedRecords<rdb::StreamId> inner_stand_ins_;

  std::string group_;
  std::string consumer_;
  SortedRecords<Pending> pending_;
  bool pending_sorted_ = false;
};

}  // namespace spillway::tool
