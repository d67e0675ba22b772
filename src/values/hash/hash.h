#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "spillway/clock.h"
#include "values/encoding.h"
#include "values/hash/stored_value.h"
#include "values/member_index.h"
#include "values/tree.h"

namespace spillway {

// A write that passes either makes a hash a "hashtable" for good.
struct ListpackLimits {
  std::uint64_t fields = std::numeric_limits<std::uint64_t>::max();
  // Of a name or a value.
  std::uint64_t bytes = std::numeric_limits<std::uint64_t>::max();
};

// Fields with values, each of which may have an expiry. It never looks at the clock: it keeps the
// head's part expiry at the soonest time, and the keyspace deletes what is overdue.
//
// A "listpack" is in Redis's order: the fields that expire, soonest first, and then the others as
// they came. A "hashtable" is a member index, followed by an index of the fields by their expiry.
class Hash {
 public:
  static constexpr ValueType kType = ValueType::kHash;
  // The latest that Redis accepts.
  static constexpr UnixMillis kExpiryMax = from_unix_ms((std::int64_t{1} << 46) - 1);

  // A field, or the place for a missing one. Its value can be viewed while this lives, and any
  // change to the hash spoils both.
  struct Field {
    bool exists() const { return place.valid(); }
    // A missing field reads as an empty one that does not expire.
    std::string_view value() const { return stored_value::value_of(stored()); }
    Expiry expiry() const { return stored_value::expiry_of(stored()); }
    std::string_view stored() const { return exists() ? place.value() : std::string_view(); }

    std::string_view name;
    Cursor place;
  };

  // A field that is being visited.
  struct Item {
    std::string_view value() const { return stored_value::value_of(stored); }
    Expiry expiry() const { return stored_value::expiry_of(stored); }

    std::string_view name;
    std::string_view stored;
  };

  explicit Hash(Body& body, ListpackLimits limits = {})
      : tree_(body), limits_(limits), encoding_(tree_.meta<Encoding>()) {}

  std::uint64_t size() const;
  Expiry soonest_expiry() const { return tree_.body().head().part_expiry; }
  // The name of a field that has that expiry, which there must be.
  std::string soonest_field() const;

  // `name` must outlive the result, and must not view this hash.
  Field find(std::string_view name) const {
    return {name, hashed() ? tree_.find(member_index::key_of(name)) : search_list(name)};
  }
  // Reads the pages that a change to this field will need.
  void fetch(std::string_view name) const;

  // Calls `visit(item)` for `count` fields from rank `first` on. They must all exist.
  template <typename Visit>
  void visit(std::uint64_t first, std::uint64_t count, Visit visit) const {
    if (count == 0) return;
    for (Cursor place = tree_.at(first);; place.next()) {
      visit(item_of(place.record()));
      if (--count == 0) return;
    }
  }
  // As member_index::scan, but a listpack comes whole.
  std::uint64_t scan(std::uint64_t cursor, std::uint64_t count,
                     absl::FunctionRef<void(const Item&)> take) const;

  // Makes it fit to hold this many fields, which spoils each Field.
  void expect(std::uint64_t fields) {
    if (!hashed() && fields > limits_.fields) convert_to_table();
  }
  // These two create a missing field. The second keeps the expiry of one that exists.
  void set(const Field& field, std::string_view value, Expiry expiry = std::nullopt);
  void update(const Field& field, std::string_view value);
  // For these the field must exist. The value is erased with its last field.
  void set_expiry(const Field& field, Expiry expiry);
  void erase(const Field& field);

 private:
  bool hashed() const { return encoding_ == Encoding::kHashtable; }
  Item item_of(const Record& record) const {
    return {hashed() ? member_index::member_of(record.key) : record.key, record.value};
  }
  Cursor search_list(std::string_view name) const;
  Cursor list_place_for(Expiry expiry) const;

  void write(const Field& field, std::string_view value, Expiry expiry);
  void write_in_place(const Field& field, std::string_view stored);
  void track_expiry(std::string_view name, Expiry before, Expiry after);
  Expiry find_soonest_expiry() const;
  bool convert_if_too_long(std::string_view name, std::string_view value);
  void convert_to_table();
  void set_encoding(Encoding encoding);

  Tree tree_;
  ListpackLimits limits_;
  Encoding encoding_;
};

}  // namespace spillway
