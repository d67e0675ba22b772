#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>

#include "keyspace/sorter.h"
#include "loader/value_loaders.h"
#include "values/stream/group.h"
#include "values/stream/idempotence.h"

namespace spillway::loader {
namespace {

using namespace streams;

Id to_id(rdb::StreamId id) { return {id.ms, id.sequence}; }
UnixMillis not_before_1970(UnixMillis time) { return std::max(time, UnixMillis()); }

// A file lists a group's pending entries, and then who has each. This pairs the two by sorting.
class PendingEntries {
 public:
  explicit PendingEntries(const Loading& loading)
      : loading_(loading), by_id_(loading.unit), by_release_(loading.unit) {}

  void add(Id id, UnixMillis delivered, std::uint64_t deliveries) {
    const auto ms = static_cast<std::uint64_t>(to_unix_ms(delivered));
    by_id_.add({pack(id, kEntry), pack(ms, deliveries)});
  }
  // Entries without an owner are released, in this order.
  void assign(Id id, std::uint64_t owner) {
    by_id_.add({pack(id, kOwner), pack(owner, by_id_.size())});
  }

  void put_in(Group& group) {
    std::optional<Pending> entry;
    std::optional<Id> previous;
    by_id_.visit_sorted([&](const Record& record) {
      Unpacker key{record.key};
      Unpacker value{record.value};
      const Id id = key.id();
      if (key.number() == kEntry) {
        if (entry || previous == id) refuse();
        entry = {.id = id, .delivered = from_unix_ms(static_cast<std::int64_t>(value.number()))};
        entry->deliveries = value.number();
        return true;
      }
      if (!entry || entry->id != id) refuse();
      entry->owner = value.number();
      if (entry->released()) {
        by_release_.add({value.rest, pack(id, entry->deliveries)});
      } else {
        group.put(*entry);
      }
      entry.reset();
      previous = id;
      return true;
    });
    if (entry) refuse();
    by_release_.visit_sorted([&](const Record& record) {
      Unpacker value{record.value};
      group.put({.id = value.id(), .deliveries = value.number()});
      return true;
    });
  }

 private:
  static constexpr std::uint64_t kEntry = 0;
  static constexpr std::uint64_t kOwner = 1;

  [[noreturn]] void refuse() const {
    loading_.reader.fail("a group's pending entries do not match those of its consumers");
  }

  const Loading& loading_;
  Sorter by_id_;
  Sorter by_release_;
};

class StreamLoader final : public rdb::ValueVisitor {
 public:
  explicit StreamLoader(const Loading& loading) : loading_(loading), stream_(loading.draft) {}

  void load() {
    stream_.create(
        {loading_.settings.stream_idmp_duration_seconds, loading_.settings.stream_idmp_maxsize});
    loading_.reader.read_value(*this);
    end_group();
  }

 private:
  void stream_entry(rdb::StreamId id, FieldWords words, bool starts_node) override {
    // The nodes stay as they were, since approximate trimming goes by them.
    stream_.append(to_id(id), words, {.entries = starts_node ? 1U : 0U});
  }

  void stream_summary(const rdb::StreamSummary& summary) override {
    stream_.change_state([&](State& state) {
      state.last_id = to_id(summary.last_id);
      state.max_deleted_id = to_id(summary.max_deleted_id);
      // XSETID takes no more, and a count that wrapped would make a file that is refused.
      state.entries_added =
          std::min<std::uint64_t>(summary.entries_added, std::numeric_limits<std::int64_t>::max());
    });
  }

  void stream_group(std::string_view name, rdb::StreamId last_id,
                    std::optional<std::uint64_t> entries_read) override {
    end_group();
    if (Group::find(stream_, name)) loading_.reader.fail("a stream has a group twice");
    if (entries_read && !std::in_range<std::int64_t>(*entries_read)) entries_read.reset();
    Group::create(stream_, name, {to_id(last_id), entries_read});
    group_ = Group::find(stream_, name);
    pending_.emplace(loading_);
  }

  void end_group() {
    if (pending_) pending_->put_in(*group_);
    pending_.reset();
  }

  void stream_pending(rdb::StreamId id, UnixMillis delivered, std::uint64_t deliveries) override {
    pending_->add(to_id(id), not_before_1970(delivered),
                  std::min(deliveries, Pending::kDeliveriesMax));
  }

  void stream_consumer(std::string_view name, UnixMillis seen,
                       std::optional<UnixMillis> active) override {
    if (group_->find_consumer(name)) loading_.reader.fail("a group has a consumer twice");
    Consumer consumer = group_->create_consumer(name, not_before_1970(seen));
    consumer.active = active;
    group_->save(consumer);
    consumer_ = consumer.number;
  }

  void stream_owned(rdb::StreamId id) override { pending_->assign(to_id(id), consumer_); }
  void stream_released(rdb::StreamId id) override {
    pending_->assign(to_id(id), Pending::kNoOwner);
  }

  // Redis 8.8 writes these for every stream. One that never used them can keep an older form.
  void stream_token_limits(std::uint64_t seconds, std::uint64_t count) override {
    constexpr std::uint64_t kSecondsMax = 86'400;
    constexpr std::uint64_t kCountMax = 10'000;
    if (seconds == 0 || seconds > kSecondsMax || count == 0 || count > kCountMax) {
      loading_.reader.fail("a stream has impossible limits for idempotent IDs");
    }
    const TokenLimits limits = {static_cast<std::uint32_t>(seconds),
                                static_cast<std::uint32_t>(count)};
    if (limits != stream_.state().token_limits) tokens().set_limits(limits);
  }

  void stream_token(std::string_view producer, std::string_view token, rdb::StreamId id) override {
    tokens().add(producer, token, to_id(id));
  }

  void stream_token_counts(std::uint64_t added, std::uint64_t duplicates) override {
    stream_.change_state([&](State& state) {
      state.uses_tokens = state.uses_tokens || added > 0 || duplicates > 0;
      state.tokens_added = added;
      state.duplicates = duplicates;
    });
  }

  // At the start of time, none has expired.
  Tokens tokens() { return {stream_, UnixMillis()}; }

  const Loading& loading_;
  Stream stream_;
  std::optional<Group> group_;
  std::optional<PendingEntries> pending_;
  std::uint64_t consumer_ = 0;
};

}  // namespace

void load_stream(const Loading& loading) { StreamLoader(loading).load(); }

}  // namespace spillway::loader
