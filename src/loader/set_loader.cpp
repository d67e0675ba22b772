#include <cstdint>
#include <limits>

#include "loader/collector.h"
#include "spillway/text.h"
#include "values/set/set.h"

namespace spillway::loader {
namespace {

class SetLoader final : public Collector {
 public:
  explicit SetLoader(const Loading& loading)
      : Collector(loading),
        suits_intset_(!loading.came_packed()),
        suits_listpack_(loading.key.type_byte != rdb::TypeByte::kSetIntset) {}

 private:
  void element(std::string_view member) override {
    const Settings& settings = loading_.settings;
    suits_intset_ =
        suits_intset_ && count() < settings.set_max_intset_entries && parse_integer(member);
    suits_listpack_ =
        suits_listpack_ && count() < settings.set_max_listpack_entries &&
        (member.size() <= settings.set_max_listpack_value_bytes || loading_.came_packed());
    collect({.key = member}, suits_intset_ || suits_listpack_);
  }

  void build_small(Elements& elements) override {
    if (suits_intset_) {
      Set set(loading_.draft, {.intset_entries = std::numeric_limits<std::uint64_t>::max()});
      for (const Record& member : elements) set.add(member.key);
      return;
    }
    Tree tree(loading_.draft);
    tree.set_meta(Encoding::kListpack);
    for (const Record& member : elements) tree.append({.value = member.key});
  }

  void add_records(const Record& member, Sorter& records) override {
    records.add({.key = member_index::key_of(member.key)});
  }

  Encoding large_encoding() const override { return Encoding::kHashtable; }

  bool suits_intset_;
  bool suits_listpack_;
};

}  // namespace

void load_set(const Loading& loading) { SetLoader(loading).load(); }

}  // namespace spillway::loader
