#pragma once

#include <absl/container/inlined_vector.h>

#include <cstddef>
#include <optional>
#include <string_view>

#include "keyspace/sorter.h"
#include "loader/value_loaders.h"
#include "values/encoding.h"

namespace spillway::loader {

// Takes the elements of a hash, a set or a sorted set, each a name and perhaps a value. They are
// kept as they came for as long as the value stays small. After that, its tree's records are
// sorted.
class Collector : public rdb::ValueVisitor {
 public:
  // Reads the value and builds it.
  void load();

 protected:
  using Elements = absl::InlinedVector<Record, 64>;

  explicit Collector(const Loading& loading) : loading_(loading) {}

  std::size_t count() const { return count_; }
  // `fits` tells whether the small form can take this element too.
  void collect(const Record& element, bool fits);

  // Of elements whose names differ. There is at least one.
  virtual void build_small(Elements& elements) = 0;
  // Adds an element's records in the large form. One of their keys must depend on its name alone.
  virtual void add_records(const Record& element, Sorter& records) = 0;
  virtual Encoding large_encoding() const = 0;

  const Loading& loading_;

 private:
  struct Sizes {
    std::size_t name;
    std::size_t value;
  };

  Elements small_elements() const;
  void check_distinct(Elements elements) const;
  void build_large();
  [[noreturn]] void refuse_repeat(std::string_view name) const;

  std::size_t count_ = 0;
  absl::InlinedVector<char, 2 * kKiB> bytes_;
  absl::InlinedVector<Sizes, 64> sizes_;
  std::optional<Sorter> records_;
};

}  // namespace spillway::loader
