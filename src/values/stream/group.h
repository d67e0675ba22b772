#pragma once

#include <absl/functional/function_ref.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "spillway/clock.h"
#include "values/stream/progress.h"
#include "values/stream/stream.h"

namespace spillway::streams {

// These and Group are copies, which outlast edits of the stream.
struct Consumer {
  TreeKey name;
  std::uint64_t number = 0;
  UnixMillis seen;
  std::optional<UnixMillis> active;
};

// An entry that was delivered and is not yet acknowledged. It may have been deleted since.
struct Pending {
  static constexpr std::uint64_t kNoOwner = 0;
  static constexpr std::uint64_t kDeliveriesMax = std::numeric_limits<std::int64_t>::max();

  Id id;
  // A consumer's number.
  std::uint64_t owner = kNoOwner;
  // Zero if it is released.
  UnixMillis delivered;
  std::uint64_t deliveries = 0;
  std::uint64_t serial = 0;

  // By XNACK, to whoever claims it next.
  bool released() const { return owner == kNoOwner; }
  std::int64_t idle_ms(UnixMillis now) const {
    return std::max<std::int64_t>((now - delivered).count(), 0);
  }
  bool idle_for(std::int64_t least_ms, UnixMillis now) const {
    return released() || idle_ms(now) >= least_ms;
  }
  std::uint64_t one_more_delivery() const { return std::min(deliveries + 1, kDeliveriesMax); }
};

// A consumer group. Visitors must not edit the stream, and stop by returning false.
class Group {
 public:
  using VisitPending = absl::FunctionRef<bool(const Pending&)>;

  static std::uint64_t count(Stream& stream);
  static std::optional<Group> find(Stream& stream, std::string_view name);
  // In the order of their names.
  static std::optional<Group> first(Stream& stream) { return seek(stream, pack(Tag::kGroup)); }
  std::optional<Group> next() const;
  // The name must be free.
  static void create(Stream& stream, std::string_view name, Position position);
  void destroy();

  std::string_view name() const { return name_; }
  const Position& position() const { return position_; }
  void move_to(Position position);

  std::uint64_t consumer_count() const;
  std::optional<Consumer> find_consumer(std::string_view name) const;
  // Empty for a released entry.
  TreeKey owner_name(const Pending& pending) const;
  void for_each_consumer(absl::FunctionRef<void(const Consumer&)> visit) const;
  Consumer create_consumer(std::string_view name, UnixMillis now);
  void save(const Consumer& consumer);
  // With its pending entries.
  void erase(const Consumer& consumer);

  std::uint64_t pending_count() const;
  std::uint64_t pending_count(const Consumer& owner) const;
  std::uint64_t released_count() const;
  std::optional<Pending> find_pending(Id id) const;
  std::optional<Pending> seek_pending(Id from) const;
  std::optional<Pending> seek_pending(const Consumer& owner, Id from) const;
  // There must be one.
  Id last_pending_id() const;
  void visit_pending(Id from, VisitPending visit) const;
  void visit_pending(const Consumer& owner, Id from, VisitPending visit) const;
  // Released entries come first. The others are only there after `index_by_age`.
  void visit_by_age(const std::optional<Pending>& after, VisitPending visit) const;
  // Few groups need this order, so it is kept only from the first call on.
  void index_by_age();

  // Adds or replaces the entry, as the newest of its time.
  void put(Pending pending);
  // Tells whether it was pending.
  bool acknowledge(Id id);

 private:
  Group(Stream& stream, std::string_view name) : stream_(&stream), name_(pack(name)) {}
  static std::optional<Group> seek(Stream& stream, std::string_view key);
  static Group read(Stream& stream, const Record& record);

  Tree& tree() const { return stream_->tree(); }
  void save();
  static TreeKey age_key(const Pending& pending);
  void unindex(const Pending& pending);

  Stream* stream_;
  TreeKey name_;
  std::uint64_t number_ = 0;
  Position position_;
  bool indexed_by_age_ = false;
};

}  // namespace spillway::streams
