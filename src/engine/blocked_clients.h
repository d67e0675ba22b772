#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "commands/command_spec.h"
#include "commands/wait.h"
#include "engine/client.h"
#include "keyspace/watches.h"

namespace spillway {

// The clients whose commands wait for keys, first come first served. For the executor alone.
class BlockedClients final : Watches::Watcher {
 public:
  // What a key holds, if anything.
  using TypeOf =
      absl::FunctionRef<std::optional<ValueType>(std::uint32_t database, std::string_view name)>;
  // Runs a client's command again. Returns what it waits for, if it is still blocked.
  using Retry =
      absl::FunctionRef<std::optional<Wait>(Client&, const CommandSpec&, const Arguments&)>;

  struct Request {
    const CommandSpec* spec = nullptr;
    Wait wait;
  };

  explicit BlockedClients(Watches& watches) : watches_(watches) {}

  void add(Client& client, const CommandSpec& spec, const Arguments& args, Wait wait);
  // Does nothing if it is not blocked.
  void remove(const Client& client);
  // Null if it is not blocked.
  const Request* find(const Client& client) const;
  std::size_t size() const { return waiters_.size(); }
  std::size_t deadlines() const { return deadlines_.size(); }
  std::size_t keys() const { return queues_.size(); }
  std::size_t keys_awaiting_any_change() const;

  bool any_key_changed() const { return !changed_.empty(); }
  // Counts the keys of those whose time to retry has come as changed.
  void note_time(UnixMillis now);
  // Retries those whose keys have changed, and then those whose keys that has changed.
  void serve(TypeOf type_of, Retry retry);
  // Retries those that wait for something other than a key.
  void poll(Retry retry);
  // One whose time is up. Null if there is none.
  Client* timed_out(UnixMillis now) const;

 private:
  using KeyName = std::pair<std::uint32_t, std::string>;
  struct Waiter;
  struct Queue {
    Queue(Watches& watches, const KeyName& key, Watcher& watcher)
        : watch(watches, key.first, key.second, watcher) {}

    Watches::Watch watch;
    std::list<Waiter*> waiters;
    std::size_t waiting_for_any_change = 0;
  };
  using Queues = std::map<KeyName, Queue>;
  struct Waiter : Request {
    std::shared_ptr<Client> client;
    std::vector<std::pair<Queues::iterator, std::list<Waiter*>::iterator>> places;
  };

  void note_change(std::uint32_t database, std::string_view name, Audience audience) override;
  void set_retry(Waiter& waiter, std::optional<UnixMillis> time);
  void serve_key(const KeyName& key, TypeOf type_of, Retry retry);

  Watches& watches_;
  Queues queues_;
  std::unordered_map<const Client*, Waiter> waiters_;
  std::set<std::pair<UnixMillis, const Client*>> deadlines_;
  std::set<std::pair<UnixMillis, Waiter*>> retries_;
  std::set<Waiter*> polled_;
  std::vector<KeyName> changed_;
};

}  // namespace spillway
