#pragma once

#include <absl/functional/function_ref.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include "values/encoding.h"
#include "values/member_index.h"
#include "values/tree.h"
#include "values/tree_key.h"

namespace spillway {

// How much a set may hold in each compact encoding. Only adding looks at them.
struct SetLimits {
  std::uint64_t intset_entries = 0;
  std::uint64_t listpack_entries = 0;
  std::uint64_t listpack_member_bytes = 0;
};

// Distinct strings. Their order is numeric in an intset, that of insertion in a listpack, and that
// of member_index in a hashtable. What is added or removed must not view this set.
class Set {
  struct Meta {
    Encoding encoding = Encoding::kIntset;
    // The size of every key of an intset.
    std::uint8_t integer_bytes = 2;
  };

 public:
  static constexpr ValueType kType = ValueType::kSet;

  // A place among the members. Its views last until it moves or goes. An edit spoils it.
  class Walk {
   public:
    bool valid() const { return cursor_.valid(); }
    void next() { cursor_.next(); }
    std::string_view member() const {
      if (meta_.encoding == Encoding::kIntset) return integer_member();
      if (meta_.encoding == Encoding::kListpack) return cursor_.value();
      return member_index::member_of(cursor_.key());
    }
    // Only if the set is `in_index_order`.
    std::string_view index_key() const { return cursor_.key(); }

   private:
    friend class Set;
    Walk(Cursor cursor, Meta meta) : cursor_(std::move(cursor)), meta_(meta) {}
    std::string_view integer_member() const;

    Cursor cursor_;
    Meta meta_;
    mutable std::array<char, 20> digits_;
  };

  explicit Set(Body& body, const SetLimits& limits = {})
      : tree_(body),
        limits_(limits),
        meta_(body.head().bytes.empty() ? Meta{} : tree_.meta<Meta>()) {}

  std::uint64_t size() const { return tree_.size(); }
  bool empty() const { return tree_.empty(); }
  Encoding encoding() const { return meta_.encoding; }
  bool in_index_order() const { return encoding() == Encoding::kHashtable; }
  bool has_pages() const { return static_cast<bool>(tree_.body().head().pages); }

  bool contains(std::string_view member) const;
  // Not valid at `size()`.
  Walk at(std::uint64_t rank) const { return {tree_.at(rank), meta_}; }
  Walk walk() const { return at(0); }
  // As member_index::scan, except that a compact set is visited whole.
  std::uint64_t scan(std::uint64_t cursor, std::uint64_t count,
                     absl::FunctionRef<void(std::string_view)> visit) const;

  // Each tells how many members came or went.
  bool add(std::string_view member);
  bool remove(std::string_view member);
  // A long list makes a hashtable at once, even if it repeats itself.
  std::size_t add_all(std::span<const std::string_view> members);
  std::size_t remove_all(std::span<const std::string_view> members);
  // Removes a member, and returns its bytes.
  TreeKey pop(std::uint64_t rank);

  // To a listpack from an intset, or to a hashtable from either. An empty set stays without a
  // value, and takes this encoding with its first member.
  void convert(Encoding target);

 private:
  bool add_to_intset(std::string_view member);
  bool add_to_listpack(std::string_view member);
  bool add_by_key(std::string_view key);
  Cursor find_in_listpack(std::string_view member) const;
  // Not valid if the member is missing.
  Cursor find(std::string_view member) const;
  void insert(const Cursor& place, const Record& record);
  void erase(const Cursor& place);
  void rebuild(Meta meta);
  Encoding encoding_for(std::span<const std::string_view> members) const;
  bool listpack_has_room_for(std::string_view member) const;
  void read_places(std::span<const std::string_view> members) const;

  Tree tree_;
  SetLimits limits_;
  Meta meta_;
};

}  // namespace spillway
