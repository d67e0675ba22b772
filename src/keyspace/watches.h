#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace spillway {

// Who is to hear of a change. As in Redis, the work of a stream's groups breaks no WATCH.
enum class Audience : std::uint8_t { kEveryone, kBlockedClients, kNobody };

// Tells those who watch a key that it has changed: transactions, and clients that are blocked on
// it. A key is watched by its name in a numbered database. For the executor alone.
class Watches {
 public:
  class Watcher {
   public:
    // Called in the middle of a command, so it may only take note.
    virtual void note_change(std::uint32_t database, std::string_view name, Audience audience) = 0;

   protected:
    ~Watcher() = default;
  };

  // One watcher's place among those of one key, until it goes. It must not outlive the Watches.
  class Watch {
   public:
    Watch(Watches& watches, std::uint32_t database, std::string_view name, Watcher& watcher);
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch();

    std::uint32_t database() const { return key_.first; }
    std::string_view name() const { return key_.second; }

   private:
    Watches& watches_;
    const std::pair<std::uint32_t, std::string> key_;
    std::list<Watcher*>::iterator place_;
  };

  // Hears of every key, whatever its database.
  class Observer {
   public:
    virtual void note_change(std::string_view name) = 0;
    // Of whole databases.
    virtual void note_replacement() = 0;

   protected:
    ~Observer() = default;
  };
  Observer* observer = nullptr;

  void note_change(std::uint32_t database, std::string_view name,
                   Audience audience = Audience::kEveryone) {
    if (observer != nullptr && audience == Audience::kEveryone) [[unlikely]] {
      observer->note_change(name);
    }
    note_indirect_change(database, name, audience);
  }
  // By a change to the whole database, which the observer hears of just once.
  void note_indirect_change(std::uint32_t database, std::string_view name,
                            Audience audience = Audience::kEveryone) {
    if (!keys_.empty() && audience != Audience::kNobody) tell_watchers(database, name, audience);
  }
  std::size_t size() const { return keys_.size(); }
  // The names that are watched in a database.
  std::vector<std::string> names_in(std::uint32_t database) const;

 private:
  using Key = std::pair<std::uint32_t, std::string_view>;
  struct Watched {
    std::string name;
    std::list<Watcher*> watchers;
  };
  struct Hash {
    std::size_t operator()(const Key& key) const;
  };

  void tell_watchers(std::uint32_t database, std::string_view name, Audience audience);

  // Each key views its own value's name.
  absl::flat_hash_map<Key, std::unique_ptr<Watched>, Hash> keys_;
};

}  // namespace spillway
