#include "rdb/listpack_encoder.h"
#include "rdb/value_writers.h"
#include "spillway/error.h"
#include "spillway/text.h"
#include "values/stream/group.h"
#include "values/stream/idempotence.h"
#include "values/stream/listpack_form.h"

namespace spillway::rdb {
namespace {

using namespace streams;

// Each holds all that the one before it does.
struct Form {
  TypeByte type;
  unsigned version;
};
constexpr Form kPlain = {TypeByte::kStream2, kCommonVersion};
constexpr Form kWithActiveTimes = {TypeByte::kStream3, 11};
constexpr Form kWithTokens = {TypeByte::kStream4, 13};
constexpr Form kWithReleased = {TypeByte::kStream5, 14};

template <typename Out>
void add_node(Out& out, const Stream& stream, const NodeSpan& node) {
  EntryCursor entry = stream.seek(node.first);
  add_node_header(out, node.entries, entry.node_names());
  for (std::uint64_t left = node.entries; left > 0; --left, entry.next()) {
    add_node_entry(out, node.first, entry.id(), entry.fields());
  }
}

bool has_disputed_size(const Stream& stream) {
  if (!stream.state().had_disputed_size) return false;
  ListpackSize size;
  for (auto node = stream.first_node(); node && !size.disputed; node = stream.node_after(*node)) {
    add_node(size, stream, *node);
  }
  return size.disputed;
}

bool has_released_entries(Stream& stream) {
  for (auto group = Group::first(stream); group; group = group->next()) {
    if (group->released_count() > 0) return true;
  }
  return false;
}

// Whether a consumer was last active at another time than it was last seen.
bool has_active_times(Stream& stream) {
  bool found = false;
  for (auto group = Group::first(stream); group && !found; group = group->next()) {
    group->for_each_consumer(
        [&](const Consumer& consumer) { found = found || consumer.active != consumer.seen; });
  }
  return found;
}

// At the start of time, none has expired.
Tokens all_tokens(Stream& stream) { return {stream, UnixMillis()}; }

std::uint64_t count_producers(Stream& stream) {
  std::uint64_t producers = 0;
  all_tokens(stream).for_each_producer(
      [&](std::string_view /*name*/, std::uint64_t /*count*/) { ++producers; });
  return producers;
}

Form oldest_form(const RdbStyle& style, std::string_view name, Stream& stream) {
  // An older server would load a listpack of a disputed size, and fail on reading it. The newest
  // version makes it refuse.
  if (style.target == RdbTarget::kValkey) {
    if (has_released_entries(stream) || count_producers(stream) > 0) {
      throw StorageError(
          "Valkey has no form for the XNACKed entries or idempotent IDs of the stream " +
          quote(name));
    }
    if (has_disputed_size(stream)) return {kWithActiveTimes.type, kValkeyVersion};
  } else {
    if (has_disputed_size(stream) || has_released_entries(stream)) return kWithReleased;
    if (stream.state().uses_tokens) return kWithTokens;
  }
  return style.keeps_active_times && has_active_times(stream) ? kWithActiveTimes : kPlain;
}

TreeKey raw(Id id) { return TreeKey().fixed(id.ms).fixed(id.sequence); }

void put_id(RdbWriter& out, Id id) {
  out.put_length(id.ms);
  out.put_length(id.sequence);
}

void put_entries(RdbWriter& out, const Stream& stream) {
  out.put_length(stream.node_count());
  for (auto node = stream.first_node(); node; node = stream.node_after(*node)) {
    ListpackEncoder listpack;
    add_node(listpack, stream, *node);
    out.put_string(raw(node->first));
    out.put_string(listpack.finish());
  }
  const State& state = stream.state();
  out.put_length(state.length);
  put_id(out, state.last_id);
  put_id(out, state.first_id);
  put_id(out, state.max_deleted_id);
  out.put_length(state.entries_added);
}

void put_consumer(RdbWriter& out, const Group& group, const Consumer& consumer, Form form) {
  out.put_string(consumer.name);
  out.put_little_endian(to_unix_ms(consumer.seen));
  if (form.type > kPlain.type) {
    out.put_little_endian(to_unix_ms(consumer.active.value_or(from_unix_ms(-1))));
  }
  out.put_length(group.pending_count(consumer));
  group.visit_pending(consumer, kZeroId, [&](const Pending& pending) {
    out.put_bytes(raw(pending.id));
    return true;
  });
}

void put_group(RdbWriter& out, const Group& group, Form form) {
  out.put_string(group.name());
  put_id(out, group.position().last_id);
  out.put_length(group.position().entries_read.value_or(kUnknownEntriesRead));
  out.put_length(group.pending_count());
  group.visit_pending(kZeroId, [&](const Pending& pending) {
    out.put_bytes(raw(pending.id));
    out.put_little_endian(to_unix_ms(pending.delivered));
    out.put_length(pending.deliveries);
    return true;
  });
  out.put_length(group.consumer_count());
  group.for_each_consumer(
      [&](const Consumer& consumer) { put_consumer(out, group, consumer, form); });
  if (form.type < kWithReleased.type) return;
  out.put_length(group.released_count());
  group.visit_by_age(std::nullopt, [&](const Pending& pending) {
    if (pending.released()) out.put_bytes(raw(pending.id));
    return pending.released();
  });
}

void put_tokens(RdbWriter& out, Stream& stream) {
  const State& state = stream.state();
  out.put_length(state.token_limits.seconds);
  out.put_length(state.token_limits.count);
  const Tokens tokens = all_tokens(stream);
  out.put_length(count_producers(stream));
  tokens.for_each_producer([&](std::string_view producer, std::uint64_t count) {
    out.put_string(producer);
    out.put_length(count);
    tokens.for_each_token(producer, [&](std::string_view token, Id id) {
      out.put_string(token);
      put_id(out, id);
    });
  });
  out.put_length(state.tokens_added);
  out.put_length(state.duplicates);
}

}  // namespace

unsigned oldest_stream_version(const RdbStyle& style, std::string_view name, Body& body) {
  Stream stream(body);
  return oldest_form(style, name, stream).version;
}

void write_stream(RdbWriter& out, std::string_view name, Body& body) {
  Stream stream(body);
  const Form form = oldest_form(out.style(), name, stream);
  out.begin_key(form.type, name, body.head().expiry, form.version);
  put_entries(out, stream);
  out.put_length(Group::count(stream));
  for (auto group = Group::first(stream); group; group = group->next()) {
    put_group(out, *group, form);
  }
  if (form.type >= kWithTokens.type) put_tokens(out, stream);
}

}  // namespace spillway::rdb
