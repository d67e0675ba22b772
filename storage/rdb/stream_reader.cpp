#include "storage/rdb/stream_reader.h"

#include <optional>
#include <string_view>
#include <vector>

#include "storage/rdb/packed.h"

namespace spillway::rdb {
namespace {

constexpr std::size_t kRawIdBytes = 16;

StreamId from_raw(std::string_view raw) {
  return {load_big_endian(raw.data()), load_big_endian(raw.data() + kRawIdBytes / 2)};
}

// Each type has all that the ones before it have.
class StreamReader {
 public:
  StreamReader(Input& input, TypeByte type, ValueVisitor* visitor)
      : input_(input),
        type_(type),
        wants_entries_(visitor != nullptr),
        visitor_(visitor != nullptr ? *visitor : nobody_) {}

  void read() {
    for (std::uint64_t left = input_.length(); left > 0; --left) read_node();
    read_summary();
    for (std::uint64_t left = input_.length(); left > 0; --left) read_group();
    if (type_ >= TypeByte::kStream4) read_tokens();
  }

 private:
  StreamId read_id() { return {input_.length(), input_.length()}; }
  StreamId read_raw_id() { return from_raw(input_.bytes(kRawIdBytes)); }
  UnixMillis read_time() { return from_unix_ms(input_.little_endian<std::int64_t>()); }

  static std::size_t take_count(Listpack& node) {
    const auto count = static_cast<std::uint64_t>(node.take_integer());
    if (count > node.bytes_left()) node.fail("counts more of a stream than it holds");
    return count;
  }

  void read_node() {
    const std::string_view raw = input_.string();
    if (raw.size() != kRawIdBytes) input_.fail("a stream has a node without an ID");
    const StreamId base = from_raw(raw);
    Listpack node(input_);
    const std::size_t live = take_count(node);
    const std::size_t deleted = take_count(node);
    names_.clear();
    for (std::size_t left = take_count(node); left > 0; --left) names_.push_back(node.take());
    if (node.take_integer() != 0) node.fail("does not start as a stream's node does");

    const std::uint64_t before = length_;
    std::size_t entries = 0;
    for (; !node.done(); ++entries) read_entry(node, base, length_ == before);
    if (entries != live + deleted || (length_ - before != live && !counts_loosely())) {
      node.fail("has a wrong count of a stream's entries");
    }
  }

  void read_entry(Listpack& node, StreamId base, bool starts_node) {
    constexpr std::int64_t kDeleted = 1;
    constexpr std::int64_t kSharesNames = 2;
    const std::int64_t flags = node.take_integer();
    const StreamId id = {base.ms + static_cast<std::uint64_t>(node.take_integer()),
                         base.sequence + static_cast<std::uint64_t>(node.take_integer())};
    const bool shares_names = (flags & kSharesNames) != 0;
    const std::size_t fields = shares_names ? names_.size() : take_count(node);
    parts_.clear();
    for (std::size_t index = 0; index < fields; ++index) {
      parts_.push_back(shares_names ? names_[index] : node.take());
      parts_.push_back(node.take());
    }
    const std::size_t parts = shares_names ? 3 + fields : 4 + 2 * fields;
    if (node.take_integer() != static_cast<std::int64_t>(parts) || fields == 0) {
      node.fail("has a malformed entry of a stream");
    }
    if ((flags & kDeleted) != 0) return;
    if (id <= top_id_) node.fail("has a stream's entries out of order");
    top_id_ = id;
    if (length_++ == 0) first_id_ = id;
    if (wants_entries_) pass_entry(id, starts_node);
  }

  void pass_entry(StreamId id, bool starts_node) {
    digits_.resize(parts_.size());
    words_.clear();
    for (const PackedEntry& part : parts_) words_.push_back(part.text(digits_[words_.size()]));
    visitor_.stream_entry(id, words_, starts_node);
  }

  // Early servers left files whose counts are off, which all but Redis 8.8 load.
  bool counts_loosely() const { return type_ == TypeByte::kStream1; }

  void read_summary() {
    if (input_.length() != length_ && !counts_loosely()) {
      input_.fail("a stream's length disagrees with its entries");
    }
    summary_ = {.length = length_, .last_id = read_id(), .entries_added = length_};
    if (type_ >= TypeByte::kStream2) {
      read_id();  // The first entry's.
      summary_.max_deleted_id = read_id();
      summary_.entries_added = input_.length();
    }
    if (summary_.last_id < top_id_ || summary_.entries_added < length_) {
      input_.fail("a stream has entries beyond its last ID or its count");
    }
    visitor_.stream_summary(summary_);
  }

  std::optional<std::uint64_t> read_entries_read(StreamId last_id) {
    if (type_ >= TypeByte::kStream2) {
      const std::uint64_t count = input_.length();
      return count == kUnknownEntriesRead ? std::nullopt : std::optional(count);
    }
    if (length_ == 0 || last_id == summary_.last_id) return length_;
    if (last_id > first_id_) return std::nullopt;
    return last_id == first_id_ ? 1 : 0;
  }

  void read_group() {
    const std::string_view name = input_.string(name_);
    const StreamId last_id = read_id();
    visitor_.stream_group(name, last_id, read_entries_read(last_id));
    for (std::uint64_t left = input_.length(); left > 0; --left) {
      const StreamId id = read_raw_id();
      const UnixMillis delivered = read_time();
      visitor_.stream_pending(id, delivered, input_.length());
    }
    for (std::uint64_t left = input_.length(); left > 0; --left) read_consumer();
    if (type_ < TypeByte::kStream5) return;
    for (std::uint64_t left = input_.length(); left > 0; --left) {
      visitor_.stream_released(read_raw_id());
    }
  }

  void read_consumer() {
    const std::string_view name = input_.string(name_);
    const UnixMillis seen = read_time();
    const UnixMillis active = type_ >= TypeByte::kStream3 ? read_time() : seen;
    visitor_.stream_consumer(name, seen,
                             to_unix_ms(active) < 0 ? std::nullopt : std::optional(active));
    for (std::uint64_t left = input_.length(); left > 0; --left) {
      visitor_.stream_owned(read_raw_id());
    }
  }

  void read_tokens() {
    const std::uint64_t seconds = input_.length();
    visitor_.stream_token_limits(seconds, input_.length());
    for (std::uint64_t producers = input_.length(); producers > 0; --producers) {
      const std::string_view producer = input_.string(name_);
      for (std::uint64_t left = input_.length(); left > 0; --left) {
        const std::string_view token = input_.string(token_);
        visitor_.stream_token(producer, token, read_id());
      }
    }
    const std::uint64_t added = input_.length();
    visitor_.stream_token_counts(added, input_.length());
  }

  Input& input_;
  const TypeByte type_;
  const bool wants_entries_;
  ValueVisitor nobody_;
  ValueVisitor& visitor_;

  // Of the entries so far that are not deleted.
  std::uint64_t length_ = 0;
  StreamId first_id_;
  StreamId top_id_;
  StreamSummary summary_;

  // The node's field names, and an entry's names and values in turn.
  std::vector<PackedEntry> names_;
  std::vector<PackedEntry> parts_;
  std::vector<PackedEntry::Digits> digits_;
  std::vector<std::string_view> words_;
  ByteBuffer name_;
  ByteBuffer token_;
};

}  // namespace

void read_stream(Input& input, TypeByte type, ValueVisitor* visitor) {
  StreamReader(input, type, visitor).read();
}

}  // namespace spillway::rdb
