#include "values/stream/stream.h"

#include <algorithm>

#include "values/stream/listpack_form.h"

namespace spillway::streams {
namespace {

// Whatever the settings say, since a node is written to an RDB file from memory.
constexpr std::uint64_t kNodeBytesMax = kMiB;

// A node's record. The fill of the last node is in the state, and stale here.
Id node_id(const Cursor& node) { return Unpacker{node.key().substr(1)}.id(); }
NodeFill node_fill(const Cursor& node) { return load<NodeFill>(node.value().data()); }
std::string_view names_of(const Cursor& node) { return node.value().substr(sizeof(NodeFill)); }

TreeKey pack_node(const NodeFill& fill, std::string_view packed_names) {
  TreeKey value;
  append_little_endian(value, fill);
  value.append(packed_names);
  return value;
}

TreeKey key_after_node(Id id) { return key_after_all(pack(Tag::kNode, id)); }
Cursor node_of(const Tree& tree, Id id) { return tree.seek_before(key_after_node(id)); }
bool is_node(const Cursor& cursor) { return is_within(cursor, pack(Tag::kNode)); }

}  // namespace

Fields EntryCursor::fields() {
  const std::string_view packed = entry_.value();
  return {packed, Fields::shares_names(packed) ? node_names() : std::string_view()};
}

std::string_view EntryCursor::node_names() {
  if (const Id wanted = id(); !node_ || wanted < node_first_ || wanted > node_last_) {
    node_.emplace(node_of(*tree_, wanted));
    node_first_ = node_id(*node_);
    node_last_ = node_fill(*node_).last;
  }
  return names_of(*node_);
}

void Stream::create(TokenLimits token_limits) {
  change_state([&](State& state) { state = {.token_limits = token_limits}; });
}

std::uint64_t Stream::count_below(Id id) const {
  return id <= state_.first_id ? 0 : tree_.rank_of(entry_key(id)) - first_entry_rank();
}

EntryCursor Stream::find(Id id) const {
  return {tree_, [&] { return tree_.find(entry_key(id)); }};
}

EntryCursor Stream::seek(Id id) const {
  return {tree_, [&] { return tree_.seek(entry_key(id)); }};
}

EntryCursor Stream::seek_back(Id id) const {
  return {tree_, [&] { return tree_.seek_before(key_after_all(entry_key(id))); }};
}

Id Stream::top_id() const {
  return length() == 0 ? kZeroId : entry_id(tree_.at(tree_.size() - 1).key());
}

std::optional<NodeSpan> Stream::node_after(const NodeSpan& node) const {
  return node_from(key_after_node(node.first));
}

std::optional<NodeSpan> Stream::node_from(std::string_view key) const {
  Cursor node = tree_.seek(key);
  if (!is_node(node)) return std::nullopt;
  const Id first = node_id(node);
  const Id last = node_fill(node).last;
  node.next();
  if (!is_node(node)) return NodeSpan{first, state_.last_node.last, length() - count_below(first)};
  return NodeSpan{first, last, count_below(node_id(node)) - count_below(first)};
}

bool Stream::last_node_takes(FieldWords words, NodeLimits limits) const {
  const NodeFill& fill = state_.last_node;
  if (length() == 0 || (limits.entries != 0 && fill.entries >= limits.entries)) return false;
  std::uint64_t bytes = fill.listpack_bytes;
  for (const std::string_view word : words) bytes += word.size();
  return bytes < kNodeBytesMax && (limits.bytes == 0 || bytes < limits.bytes);
}

void Stream::start_node(Id id, FieldWords words) {
  if (length() > 0) {
    NodeFill closed = state_.last_node;
    // XSETID can make room for an ID below one that was trimmed.
    closed.last = std::min(closed.last, *id.predecessor());
    const Cursor node = node_of(tree_, id);
    tree_.replace(node, {pack(node.key()), pack_node(closed, names_of(node))});
  }
  const TreeKey names = pack_names(words);
  tree_.put({pack(Tag::kNode, id), pack_node({.last = kMaxId}, names)});
  ListpackSize size{.bytes = kEmptyListpackBytes};
  add_node_header(size, 1, names);
  state_.last_node = {.listpack_bytes = static_cast<std::uint32_t>(size.bytes)};
  state_.had_disputed_size = state_.had_disputed_size || size.disputed;
}

void Stream::append(Id id, FieldWords words, NodeLimits limits) {
  if (!last_node_takes(words, limits)) start_node(id, words);
  ListpackSize size;
  {
    const Cursor node = node_of(tree_, id);
    const TreeKey packed = pack_fields(words, has_names(words, names_of(node)));
    add_node_entry(size, node_id(node), id, Fields(packed, names_of(node)));
    tree_.append({entry_key(id), packed});
  }
  change_state([&](State& state) {
    if (state.length++ == 0) state.first_id = id;
    ++state.entries_added;
    state.last_id = state.last_node.last = id;
    ++state.last_node.entries;
    state.last_node.listpack_bytes += static_cast<std::uint32_t>(size.bytes);
    state.had_disputed_size = state.had_disputed_size || size.disputed;
  });
}

bool Stream::erase(Id id) {
  if (!trim_entry(id)) return false;
  change_state([&](State& state) { state.max_deleted_id = std::max(state.max_deleted_id, id); });
  return true;
}

bool Stream::trim_entry(Id id) {
  if (!tree_.erase(entry_key(id))) return false;
  --state_.length;
  erase_node_if_empty(id);
  if (id == state_.first_id) state_.first_id = length() == 0 ? kZeroId : seek(id).id();
  tree_.set_meta(state_);
  return true;
}

void Stream::erase_node_if_empty(Id id) {
  const Id first = node_id(node_of(tree_, id));
  bool was_last = false;
  {
    const EntryCursor entry = seek(first);
    was_last = !entry.valid();
    if (!was_last && node_id(node_of(tree_, entry.id())) == first) return;
  }
  tree_.erase(pack(Tag::kNode, first));
  if (was_last && length() > 0) state_.last_node = node_fill(node_of(tree_, first));
}

void Stream::trim_oldest(std::uint64_t count) {
  if (count == 0) return;
  const std::uint64_t first_entry = first_entry_rank();
  const std::uint64_t first_node = tree_.rank_of(pack(Tag::kNode));
  const bool all = count == length();
  const Id survivor = all ? kZeroId : entry_id(tree_.at(first_entry + count).key());
  const std::uint64_t nodes = (all ? first_entry : node_of(tree_, survivor).rank()) - first_node;
  tree_.erase_range(first_entry, count);
  tree_.erase_range(first_node, nodes);
  change_state([&](State& state) {
    state.length -= count;
    state.first_id = survivor;
  });
}

}  // namespace spillway::streams
