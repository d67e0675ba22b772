#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "values/encoding.h"
#include "values/stream/fields.h"
#include "values/stream/id.h"
#include "values/tree.h"

namespace spillway::streams {

// When a node is full. Zero stands for no limit.
struct NodeLimits {
  std::uint64_t entries = 0;
  std::uint64_t bytes = 0;
};

// For how long, and how many for each producer, the tokens of idempotent adds are kept.
struct TokenLimits {
  std::uint32_t seconds = 0;
  std::uint32_t count = 0;

  bool operator==(const TokenLimits&) const = default;
};

// What a node has been given, deleted entries included.
struct NodeFill {
  Id last;
  std::uint32_t entries = 0;
  std::uint32_t listpack_bytes = 0;
};

// A stream's metadata.
struct State {
  Encoding encoding = Encoding::kStream;
  bool uses_tokens = false;
  // Whether any entry ever had a string of a size that ListpackSize calls disputed.
  bool had_disputed_size = false;
  std::uint8_t unused[5] = {};
  std::uint64_t length = 0;
  std::uint64_t entries_added = 0;
  // Of the first entry, or zero.
  Id first_id;
  Id last_id;
  Id max_deleted_id;
  NodeFill last_node;
  // The last of the numbers that stand for groups and consumers.
  std::uint64_t last_number = 0;
  // The last of the numbers that put deliveries and tokens in order.
  std::uint64_t last_serial = 0;
  TokenLimits token_limits;
  std::uint64_t tokens_added = 0;
  std::uint64_t duplicates = 0;
};

// A run of entries that Redis would keep in one listpack. They share field names, and approximate
// trimming takes all of them or none.
struct NodeSpan {
  // Both may have been deleted.
  Id first;
  Id last;
  // Never zero.
  std::uint64_t entries = 0;
};

// A place among a stream's entries. Any edit of the stream spoils it.
class EntryCursor {
 public:
  bool valid() const { return entry_.valid() && load<Tag>(entry_.key().data()) >= Tag::kEntry; }
  Id id() const { return entry_id(entry_.key()); }
  // These views last until it moves.
  Fields fields();
  std::string_view node_names();

  void next() { entry_.next(); }
  void previous() { entry_.previous(); }

 private:
  friend class Stream;
  template <typename Find>
  EntryCursor(const Tree& tree, Find find) : tree_(&tree), entry_(find()) {}

  const Tree* tree_;
  Cursor entry_;
  // The node that was last needed, and the IDs that are known to be its.
  std::optional<Cursor> node_;
  Id node_first_;
  Id node_last_;
};

// The entries of a stream. Group and Tokens keep their records in the same tree.
class Stream {
 public:
  static constexpr ValueType kType = ValueType::kStream;

  explicit Stream(Body& body) : tree_(body, kLargePages), state_(tree_.meta<State>()) {}

  // Must come before any other change to a missing stream.
  void create(TokenLimits token_limits);

  Tree& tree() { return tree_; }
  const State& state() const { return state_; }
  template <typename Change>
  void change_state(Change change) {
    change(state_);
    tree_.set_meta(state_);
  }

  std::uint64_t length() const { return state_.length; }
  bool contains(Id id) const { return tree_.find(entry_key(id)).valid(); }
  std::uint64_t count_below(Id id) const;
  EntryCursor find(Id id) const;
  // The first entry that is not below `id`, and the last that is not above it.
  EntryCursor seek(Id id) const;
  EntryCursor seek_back(Id id) const;
  // Of the last entry, or zero.
  Id top_id() const;
  bool has_entry_after(Id id) const { return id < state_.last_id && id < top_id(); }

  std::uint64_t node_count() const { return count_within(tree_, pack(Tag::kNode)); }
  std::optional<NodeSpan> first_node() const { return node_from(pack(Tag::kNode)); }
  std::optional<NodeSpan> node_after(const NodeSpan& node) const;

  // `id` must be above the last ID.
  void append(Id id, FieldWords words, NodeLimits limits);
  // Both tell whether it was there. Only the first counts towards the highest deleted ID.
  bool erase(Id id);
  bool trim_entry(Id id);
  void trim_oldest(std::uint64_t count);

 private:
  std::uint64_t first_entry_rank() const { return tree_.size() - state_.length; }
  std::optional<NodeSpan> node_from(std::string_view key) const;
  bool last_node_takes(FieldWords words, NodeLimits limits) const;
  void start_node(Id id, FieldWords words);
  void erase_node_if_empty(Id id);

  Tree tree_;
  State state_;
};

}  // namespace spillway::streams
