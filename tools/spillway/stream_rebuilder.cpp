#include "tools/spillway/stream_rebuilder.h"

#include <algorithm>
#include <utility>

#include "tools/spillway/dumper.h"
#include "tools/spillway/resp_text.h"

namespace spillway::tool {

using rdb::StreamId;

StreamRebuilder::StreamRebuilder(Output& out, std::string_view name, RdbReader& scout)
    : out_(out), name_(name), scout_(scout) {
  struct References final : rdb::ValueVisitor {
    explicit References(SortedRecords<StreamId>& found) : ids(found) {}

    void stream_pending(StreamId id, UnixMillis, std::uint64_t) override { ids.add(id); }
    void stream_token(std::string_view, std::string_view, StreamId id) override { ids.add(id); }

    SortedRecords<StreamId>& ids;
  } references(referred_);
  scout.read_value(references);
  referred_.sort();
}

void StreamRebuilder::stream_entry(StreamId id, std::span<const std::string_view> words, bool) {
  add_stand_ins(id);
  put_command(out_.text, {"XADD", name_, id_text(id)}, words.size());
  for (const std::string_view word : words) put_word(out_.text, word);
  out_.drain();
  last_added_ = id;
  has_entries_ = true;
}

void StreamRebuilder::add_stand_ins(std::optional<StreamId> before) {
  for (; referred_passed_ < referred_.size(); ++referred_passed_) {
    const StreamId id = referred_.at(referred_passed_);
    if (before && id >= *before) return;
    if (id <= last_added_) continue;
    put({"XADD", name_, id_text(id), "", ""});
    last_added_ = id;
    ++stand_ins_;
    if (has_entries_) inner_stand_ins_.add(id);
  }
}

void StreamRebuilder::stream_summary(const rdb::StreamSummary& summary) {
  summary_ = summary;
  add_stand_ins(std::nullopt);
  if (last_added_ == StreamId()) put({"XADD", name_, "MAXLEN", "0", "0-1", "", ""});
  // Before the groups, whose counts of entries read are cut down to the count of those added.
  set_counters(std::max(summary.last_id, last_added_),
               std::max(summary.entries_added, summary.length + stand_ins_));
}

void StreamRebuilder::set_counters(StreamId last_id, std::uint64_t entries_added) {
  put({"XSETID", name_, id_text(last_id), "ENTRIESADDED", std::to_string(entries_added),
       "MAXDELETEDID", id_text(summary_.max_deleted_id)});
}

void StreamRebuilder::stream_group(std::string_view name, StreamId last_id,
                                   std::optional<std::uint64_t> entries_read) {
  group_ = name;
  pending_ = {};
  pending_sorted_ = false;
  put({"XGROUP", "CREATE", name_, group_, id_text(last_id), "ENTRIESREAD",
       entries_read ? std::to_string(*entries_read) : "-1"});
}

void StreamRebuilder::stream_pending(StreamId id, UnixMillis delivered, std::uint64_t deliveries) {
  pending_.add({id, delivered, deliveries});
}

void StreamRebuilder::stream_consumer(std::string_view name, UnixMillis,
                                      std::optional<UnixMillis>) {
  consumer_ = name;
  put({"XGROUP", "CREATECONSUMER", name_, group_, consumer_});
}

void StreamRebuilder::stream_owned(StreamId id) {
  const Pending pending = find_pending(id);
  put({"XCLAIM", name_, group_, consumer_, "0", id_text(id), "TIME",
       std::to_string(to_unix_ms(pending.delivered)), "RETRYCOUNT",
       std::to_string(pending.deliveries), "FORCE", "JUSTID"});
}

void StreamRebuilder::stream_released(StreamId id) {
  put({"XNACK", name_, group_, "FAIL", "IDS", "1", id_text(id), "RETRYCOUNT",
       std::to_string(find_pending(id).deliveries), "FORCE"});
}

StreamRebuilder::Pending StreamRebuilder::find_pending(StreamId id) {
  if (!std::exchange(pending_sorted_, true)) pending_.sort();
  const std::uint64_t index = pending_.lower_bound({.id = id});
  if (index == pending_.size() || pending_.at(index).id != id) {
    scout_.fail("a group's pending entries do not match those of its consumers");
  }
  return pending_.at(index);
}

void StreamRebuilder::stream_token_limits(std::uint64_t seconds, std::uint64_t count) {
  // Redis 8.8 writes its defaults for every stream, and older servers lack the command.
  constexpr std::uint64_t kDefault = 100;
  if (seconds == kDefault && count == kDefault) return;
  put({"XCFGSET", name_, "IDMP-DURATION", std::to_string(seconds), "IDMP-MAXSIZE",
       std::to_string(count)});
}

void StreamRebuilder::stream_token(std::string_view producer, std::string_view token, StreamId id) {
  put({"XIDMPRECORD", name_, producer, token, id_text(id)});
}

void StreamRebuilder::finish() {
  if (stand_ins_ == 0) return;
  inner_stand_ins_.sort();
  for (std::uint64_t index = 0; index < inner_stand_ins_.size(); ++index) {
    put({"XDEL", name_, id_text(inner_stand_ins_.at(index))});
  }
  // Unlike XDEL, this leaves the highest deleted ID alone, which XSETID cannot put back to 0-0.
  put({"XTRIM", name_, "MAXLEN", std::to_string(summary_.length)});
  set_counters(summary_.last_id, summary_.entries_added);
}

void StreamRebuilder::put(std::initializer_list<std::string_view> words) {
  put_command(out_.text, words);
  out_.drain();
}

}  // namespace spillway::tool
