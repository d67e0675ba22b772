#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/functional/function_ref.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "commands/session.h"
#include "spillway/byte_buffer.h"

namespace spillway {

// What a subscription names. Each has names of its own.
enum class Topic : std::uint8_t { kChannel, kPattern, kShardChannel };

// Who has subscribed to what.
class Channels {
 public:
  using Names = std::set<std::string, std::less<>>;

  // `on_change` is called when the first subscriber comes, and when the last goes.
  explicit Channels(std::function<void()> on_change) : on_change_(std::move(on_change)) {}

  // Both do nothing if it is so already.
  void subscribe(Session& session, Topic topic, std::string_view name);
  void unsubscribe(Session& session, Topic topic, std::string_view name);
  void forget(Session& session);

  // To the subscribers of a channel and of the patterns that match it, or of a shard channel.
  // Returns how many messages were sent.
  std::size_t publish(Topic topic, std::string_view channel, std::string_view message);

  bool any_subscriber() const { return !sessions_.empty(); }
  std::size_t subscribed_sessions() const { return sessions_.size(); }
  const Names& names_of(const Session& session, Topic topic) const;
  // About what its subscriptions take.
  std::size_t memory_bytes(const Session& session) const;
  // Of the names that have subscribers.
  std::size_t count(Topic topic) const { return table(topic).size(); }
  void visit(Topic topic, absl::FunctionRef<void(std::string_view name)> take) const;
  std::size_t subscribers(Topic topic, std::string_view name) const;

 private:
  struct Hash {
    using is_transparent = void;
    std::size_t operator()(std::string_view name) const;
  };
  using Subscribers = absl::flat_hash_set<Session*>;
  using Table = absl::flat_hash_map<std::string, Subscribers, Hash, std::equal_to<>>;
  struct Subscriptions {
    Names& of(Topic topic) { return names[static_cast<std::size_t>(topic)]; }

    std::array<Names, 3> names;
    std::size_t name_bytes = 0;
  };

  Table& table(Topic topic) { return tables_[static_cast<std::size_t>(topic)]; }
  const Table& table(Topic topic) const { return tables_[static_cast<std::size_t>(topic)]; }
  std::size_t deliver(const Subscribers& subscribers, std::span<const std::string_view> words);

  const std::function<void()> on_change_;
  std::array<Table, 3> tables_;
  absl::flat_hash_map<const Session*, Subscriptions> sessions_;
  ByteBuffer encoded_;
};

}  // namespace spillway
