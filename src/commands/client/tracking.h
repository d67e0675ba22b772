#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "commands/command_context.h"
#include "commands/sessions.h"

namespace spillway {

// Tells clients that cache values when their keys change: those that they have read, or all with
// certain prefixes. As in Redis, a key is known by its name alone, in whatever database.
class Tracking final : Watches::Observer {
 public:
  enum class Mode : std::uint8_t { kEveryRead, kOptIn, kOptOut, kBroadcast };
  struct Tracker {
    // About what its prefixes take.
    std::size_t memory_bytes() const;

    Mode mode = Mode::kEveryRead;
    // It is not told of its own changes.
    bool no_loop = false;
    // The id of the client that is told in its place, or 0.
    std::uint64_t redirect = 0;
    bool redirect_broken = false;
    // CLIENT CACHING has made the next command an exception to its mode.
    bool excepted = false;
    std::set<std::string> prefixes;
  };

  Tracking(const Sessions& sessions, const Settings& settings)
      : sessions_(sessions), settings_(settings) {}

  // `watches` must stay until every session is disabled.
  void enable(Session& session, Tracker tracker, Watches& watches);
  void disable(Session& session);
  // Null unless it is tracking.
  Tracker* find(const Session& session);

  void note_command(const Session& session, const CommandSpec& spec, const Arguments& args,
                    Origin origin);
  // Each turn: sends what was gathered for prefixes, and keeps the table within its limit.
  void tick();

  std::size_t clients() const { return trackers_.size(); }
  std::size_t keys() const { return readers_.size(); }
  std::size_t items() const { return items_; }
  std::size_t prefixes() const { return prefixes_.size(); }

 private:
  using Readers = absl::flat_hash_map<std::string, absl::InlinedVector<std::uint64_t, 2>>;
  struct Prefix {
    std::set<std::uint64_t> clients;
    // Each with the id of the client that has changed it, or 0 if that was not one alone.
    std::map<std::string, std::uint64_t> changed;
  };

  void note_change(std::string_view name) override;
  void note_replacement() override;
  void tell_readers(Readers::iterator key, std::uint64_t changer);
  void broadcast(Prefix& prefix);
  // No names stand for all.
  void invalidate(std::uint64_t client, std::span<const std::string_view> names);

  const Sessions& sessions_;
  const Settings& settings_;
  Watches* watches_ = nullptr;
  absl::flat_hash_map<std::uint64_t, Tracker> trackers_;
  // The ids are in rising order. One may be of a client that has gone.
  Readers readers_;
  std::size_t items_ = 0;
  std::map<std::string, Prefix> prefixes_;
};

}  // namespace spillway
