#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "commands/arguments.h"
#include "commands/key_spec.h"
#include "keyspace/watches.h"
#include "spillway/flag_set.h"

namespace spillway {

class CommandContext;

// Redis's command flags, in the order in which COMMAND lists them.
enum class Flag : std::uint32_t {
  kNone = 0,
  kWrite = 1U << 0,
  kReadOnly = 1U << 1,
  // May grow the data, so it is refused while the disk is short of room.
  kDenyOom = 1U << 2,
  kAdmin = 1U << 3,
  kPubSub = 1U << 4,
  kNoScript = 1U << 5,
  kBlocking = 1U << 6,
  // Allowed while data loads.
  kLoading = 1U << 7,
  // Allowed on a replica that has lost its master.
  kStale = 1U << 8,
  kSkipMonitor = 1U << 9,
  kSkipSlowlog = 1U << 10,
  kFast = 1U << 11,
  kNoAuth = 1U << 12,
  kNoMandatoryKeys = 1U << 13,
  kNoAsyncLoading = 1U << 14,
  kNoMulti = 1U << 15,
  // Allowed while a script overruns its time.
  kAllowBusy = 1U << 16,
  // Ours: it runs at once inside a transaction.
  kNotQueued = 1U << 17,
  // Ours: it is no write, but may cause one, or be passed on to replicas.
  kMayWrite = 1U << 18,
  // Ours: a RESP2 client may send it while it has subscriptions.
  kWhileSubscribed = 1U << 19,
  // Listed by COMMAND, for what Redis has in a module.
  kModule = 1U << 20,
};
template <>
inline constexpr bool kIsFlagSet<Flag> = true;

// Redis's ACL categories, in the order in which COMMAND lists them.
enum class Acl : std::uint32_t {
  kNone = 0,
  kKeyspace = 1U << 0,
  kRead = 1U << 1,
  kWrite = 1U << 2,
  kSet = 1U << 3,
  kSortedSet = 1U << 4,
  kList = 1U << 5,
  kHash = 1U << 6,
  kString = 1U << 7,
  kBitmap = 1U << 8,
  kHyperLogLog = 1U << 9,
  kGeo = 1U << 10,
  kStream = 1U << 11,
  kPubSub = 1U << 12,
  kAdmin = 1U << 13,
  kFast = 1U << 14,
  kSlow = 1U << 15,
  kBlocking = 1U << 16,
  kDangerous = 1U << 17,
  kConnection = 1U << 18,
  kTransaction = 1U << 19,
  kScripting = 1U << 20,
  kBloom = 1U << 21,
  kCuckoo = 1U << 22,
  kCountMin = 1U << 23,
  kTopK = 1U << 24,
};
template <>
inline constexpr bool kIsFlagSet<Acl> = true;

// Hints for cluster clients and proxies that several commands share.
namespace tips {
constexpr std::string_view kVaries = "nondeterministic_output";
constexpr std::string_view kOrderVaries = "nondeterministic_output_order";
constexpr std::string_view kAllNodes = "request_policy:all_nodes response_policy:all_succeeded";
constexpr std::string_view kAllShards = "request_policy:all_shards response_policy:all_succeeded";
constexpr std::string_view kSplit = "request_policy:multi_shard response_policy:all_succeeded";
constexpr std::string_view kSplitAndSum = "request_policy:multi_shard response_policy:agg_sum";
}  // namespace tips

// What the engine readies before the handler runs, so that other connections are not held up.
// A handler is right without it.
enum class Preparation : std::uint8_t {
  kKeys,             // Fetch the keys that it names.
  kNothing,          // It only overwrites its keys.
  kKeyCounts,        // Settle what blind writes replaced.
  kScanOrder,        // Put the keys that are not yet checkpointed in position order.
  kScanOrderIfCold,  // The same, unless every key is in memory.
};

template <Preparation kPreparation>
Preparation always(const Arguments& /*args*/) {
  return kPreparation;
}

// A row of the command table.
struct CommandSpec {
  // In lower case. A subcommand's is "container|name", and its container has a row too.
  std::string_view name;
  // The number of words, the name included. -N stands for at least N.
  int arity = 0;
  Flag flags = Flag::kNone;
  // Only the categories that do not follow from the flags.
  Acl acl = Acl::kNone;
  std::array<KeySpec, 3> keys{};
  // Up to two arguments that are likely to name members of its first key, for prefetching.
  std::array<std::uint8_t, 2> members{};
  // Who hears of its edits.
  Audience audience = Audience::kEveryone;
  // The keyspace event for its first key, if its handler edits and announces none. Its own name
  // unless this is set.
  std::string_view event;
  // Separated by blanks.
  std::string_view tips;
  // Absent for Preparation::kKeys.
  Preparation (*preparation)(const Arguments&) = nullptr;
  // Absent in a container whose arity demands a subcommand.
  void (*handler)(CommandContext&) = nullptr;
  // The Redis version that introduced it.
  std::string_view since;
  std::string_view summary;
  // Its arguments, for COMMAND DOCS and its container's HELP.
  std::string_view usage;

  // Without the container's.
  std::string_view last_name() const { return name.substr(name.find('|') + 1); }
  bool has(Flag flag) const { return has_any(flags, flag); }
  bool accepts(std::size_t words) const {
    return arity < 0 ? words >= static_cast<std::size_t>(-arity)
                     : words == static_cast<std::size_t>(arity);
  }
  // `acl`, and the categories that follow from the flags.
  Acl categories() const;

  std::span<const KeySpec> key_specs() const {
    std::size_t used = 0;
    while (used < keys.size() && keys[used].first != 0) ++used;
    return {keys.data(), used};
  }

  // Calls `visit(index)` for each argument that names a key. The arity has been checked.
  template <typename Visit>
  void for_each_key(const Arguments& args, Visit visit) const {
    for (const KeySpec& spec : keys) {
      if (spec.first == 0) return;
      if (!spec.not_key) spec.for_each(args, visit);
    }
  }
};

}  // namespace spillway
