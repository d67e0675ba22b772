#include "engine/check/key_check.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "engine/check/tree_check.h"
#include "spillway/hash.h"
#include "spillway/text.h"
#include "storage/store/cursors.h"
#include "storage/store/inspection.h"

namespace spillway {
namespace {

// A bit for each makes 32 MiB. A store that has given out more takes a further pass for each so
// many.
constexpr ObjectId kObjectsInPass = ObjectId{1} << 28;

std::optional<ExpiryRecord> expiry_of(std::string_view name, const Head& head) {
  if (!head.due()) return std::nullopt;
  return ExpiryRecord{*head.due(), name, head.type, head.simple()};
}

// Equal sums of these spare each key a look-up.
std::uint64_t fingerprint(const std::optional<ExpiryRecord>& record) {
  if (!record) return 0;
  const std::uint64_t kind =
      2 * static_cast<std::uint64_t>(record->type) + (record->simple ? 1 : 0);
  return hash_bytes(record->name, hash_bytes(record->name, kind) +
                                      static_cast<std::uint64_t>(to_unix_ms(record->due)));
}

class KeyCheck {
 public:
  KeyCheck(const Store& store, const StoreState& state, CheckReport& report,
           absl::FunctionRef<void(std::uint64_t)> on_bytes)
      : store_(store), state_(state), report_(report), on_bytes_(on_bytes) {}

  void run() {
    start_pass(0);
    for (const StoredDatabase& database : state_.databases) check_database(database);
    find_orphans();
    while (first_object_ + kObjectsInPass < state_.next_object) {
      start_pass(first_object_ + kObjectsInPass);
      for (const StoredDatabase& database : state_.databases) {
        for (HeadCursor heads = heads_of(database); heads.valid(); heads.next())
          claim_object(database, heads.key().name, heads.head());
      }
      find_orphans();
    }
  }

 private:
  HeadCursor heads_of(const StoredDatabase& database) const {
    return {snapshot_, database.keyspace, {}, Walk::kLong};
  }
  ExpiryCursor expiries_of(const StoredDatabase& database) const {
    return {snapshot_, database.keyspace, UnixMillis::min(), ""};
  }

  void check_database(const StoredDatabase& database) {
    KeyCounts counts;
    std::uint64_t expiries = 0;
    std::string previous;
    for (HeadCursor heads = heads_of(database); heads.valid(); heads.next()) {
      const std::string_view name = heads.key().name;
      if (counts.keys > 0 && name == previous) fault(database, name, "it is in two families");
      previous = name;
      const Head head = heads.head();
      counts.add(head.expiry.has_value());
      expiries += fingerprint(expiry_of(name, head));
      claim_object(database, name, head);
      try {
        check_value(database, heads.key(), head);
      } catch (const ValueFault& error) {
        fault(database, name, error.what());
      }
    }
    report_.keys += counts.keys;
    if (counts != database.counts) {
      fault(fmt::format("database {} has {} keys and {} that expire, but its counts are {} and {}",
                        database.index, counts.keys, counts.expiring, database.counts.keys,
                        database.counts.expiring));
    }
    for (ExpiryCursor records = expiries_of(database); records.valid(); records.next())
      expiries -= fingerprint(records.record());
    if (expiries != 0) name_expiry_faults(database);
  }

  void check_value(const StoredDatabase& database, const PlacedName& key, const Head& head) {
    on_bytes_(key.name.size() + head.bytes.size());
    if (key.position != position_of(key.name, state_.position_seed))
      throw ValueFault("it is not where its name belongs");
    const bool string = head.type == ValueType::kString;
    if ((head.part_expiry && head.type != ValueType::kHash) || (head.chunked && !string) ||
        (string && !head.chunked && head.pages)) {
      throw ValueFault("its flags do not suit its type");
    }
    if (head.pages && (head.pages.object >= state_.next_object ||
                       owner_of(store_, head.pages.object) != database.keyspace)) {
      throw ValueFault(fmt::format("object {} is not noted as its database's", head.pages.object));
    }
    if (string && !head.chunked) return;
    const TreeSize size = check_tree(store_, snapshot_, head);
    report_.pages += size.pages;
    on_bytes_(size.page_bytes);
  }

  void name_expiry_faults(const StoredDatabase& database) {
    for (HeadCursor heads = heads_of(database); heads.valid(); heads.next()) {
      const std::optional<ExpiryRecord> wanted = expiry_of(heads.key().name, heads.head());
      if (!wanted) continue;
      const ExpiryCursor found(snapshot_, database.keyspace, wanted->due, wanted->name);
      if (!found.valid() || fingerprint(found.record()) != fingerprint(wanted))
        fault(database, wanted->name, "it lacks its expiry record");
    }
    for (ExpiryCursor records = expiries_of(database); records.valid(); records.next()) {
      const ExpiryRecord record = records.record();
      const HeadQuery query{database.keyspace,
                            {position_of(record.name, state_.position_seed), record.name},
                            record.type};
      bool due = false;
      store_.read_heads({&query, 1},
                        [&](std::size_t, const Head& head) { due = head.due() == record.due; });
      if (!due)
        fault(database, record.name, "it has an expiry record for a time when it is not due");
    }
  }

  void start_pass(ObjectId first) {
    first_object_ = first;
    claimed_.assign(std::min(kObjectsInPass, state_.next_object - first), false);
  }
  bool in_pass(ObjectId object) const { return object - first_object_ < claimed_.size(); }

  void claim_object(const StoredDatabase& database, std::string_view name, const Head& head) {
    const ObjectId object = head.pages.object;
    if (!head.pages || !in_pass(object)) return;
    if (claimed_[object - first_object_])
      fault(database, name, fmt::format("another key has object {} too", object));
    claimed_[object - first_object_] = true;
  }

  // What is of a staged keyspace, or of `next_object` and later, awaits the next start.
  void find_orphans() {
    const auto is_staged = [&](std::optional<KeyspaceId> owner) {
      return owner && std::ranges::count(state_.staged, *owner) > 0;
    };
    const auto unclaimed = [&](ObjectId object) {
      return in_pass(object) && !claimed_[object - first_object_];
    };
    visit_owners(snapshot_, [&](ObjectId object, KeyspaceId owner) {
      if (unclaimed(object) && !is_staged(owner))
        fault(fmt::format("object {} is noted, but no key has it", object));
    });
    for (std::size_t type = 0; type < kTypeCount; ++type) {
      for (PageId from{.object = first_object_, .type = static_cast<ValueType>(type)};;
           ++from.object) {
        const PageCursor pages(snapshot_, from, Walk::kShort);
        if (!pages.valid() || !in_pass(from.object = pages.page().object)) break;
        if (unclaimed(from.object) && !is_staged(owner_of(store_, from.object))) {
          fault(fmt::format("{} object {} has pages, but no key has it", kTypeNames[type],
                            from.object));
        }
      }
    }
  }

  void fault(std::string text) { report_.add(CheckReport::Part::kStore, std::move(text)); }
  void fault(const StoredDatabase& database, std::string_view name, std::string_view what) {
    fault(
        fmt::format("key {} in database {}: {}", quote(name.substr(0, 256)), database.index, what));
  }

  const Store& store_;
  const StoreState& state_;
  CheckReport& report_;
  const absl::FunctionRef<void(std::uint64_t)> on_bytes_;
  const Snapshot snapshot_{store_};
  ObjectId first_object_ = 0;
  std::vector<bool> claimed_;
};

}  // namespace

void check_keys(const Store& store, const StoreState& state, CheckReport& report,
                absl::FunctionRef<void(std::uint64_t)> on_bytes) {
  KeyCheck(store, state, report, on_bytes).run();
}

}  // namespace spillway
