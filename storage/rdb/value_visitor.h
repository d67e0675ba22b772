#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "spillway/clock.h"

namespace spillway::rdb {

class ModuleReader;

struct StreamId {
  std::uint64_t ms = 0;
  std::uint64_t sequence = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the compiler's own comparison with 0 for one.
  friend constexpr auto operator<=>(const StreamId&, const StreamId&) = default;
};

// What older versions lack is filled in as Redis does.
struct StreamSummary {
  std::uint64_t length = 0;
  StreamId last_id;
  StreamId max_deleted_id;
  std::uint64_t entries_added = 0;
};

// Is told a value's parts in the order of the file, whatever their encoding, with numbers as text.
// Views last for the call. The reader refuses NaN scores, and stream entries that are out of order
// or miscounted; it does not look for duplicates, nor match pending entries with their consumers.
class ValueVisitor {
 public:
  virtual ~ValueVisitor() = default;

  // A string of up to 1 MiB is one piece, and an empty one is none.
  virtual void begin_string(std::uint64_t /*size*/) {}
  virtual void string_piece(std::string_view /*piece*/) {}

  // Of a list or a set.
  virtual void element(std::string_view /*bytes*/) {}
  virtual void field(std::string_view /*name*/, std::string_view /*value*/, Expiry /*expiry*/) {}
  virtual void scored_member(std::string_view /*member*/, double /*score*/) {}

  // `words` are names and values in turn. A node is a run of entries that Redis trims as one.
  virtual void stream_entry(StreamId /*id*/, std::span<const std::string_view> /*words*/,
                            bool /*starts_node*/) {}
  virtual void stream_summary(const StreamSummary& /*summary*/) {}
  // The four calls below are about the last group, and `stream_owned` about the last consumer.
  virtual void stream_group(std::string_view /*name*/, StreamId /*last_id*/,
                            std::optional<std::uint64_t> /*entries_read*/) {}
  virtual void stream_pending(StreamId /*id*/, UnixMillis /*delivered*/,
                              std::uint64_t /*deliveries*/) {}
  virtual void stream_consumer(std::string_view /*name*/, UnixMillis /*seen*/,
                               std::optional<UnixMillis> /*active*/) {}
  virtual void stream_owned(StreamId /*id*/) {}
  // By XNACK, the oldest first.
  virtual void stream_released(StreamId /*id*/) {}
  // About idempotent adds, from version 13 on.
  virtual void stream_token_limits(std::uint64_t /*seconds*/, std::uint64_t /*count*/) {}
  virtual void stream_token(std::string_view /*producer*/, std::string_view /*token*/,
                            StreamId /*id*/) {}
  virtual void stream_token_counts(std::uint64_t /*added*/, std::uint64_t /*duplicates*/) {}

  // Items that it leaves unread are skipped. An array's elements are always skipped.
  virtual void module_value(ModuleReader& /*items*/) {}
};

}  // namespace spillway::rdb
