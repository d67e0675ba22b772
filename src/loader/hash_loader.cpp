#include <algorithm>

#include "loader/collector.h"
#include "values/hash/expiry_index.h"
#include "values/hash/hash.h"

namespace spillway::loader {
namespace {

class HashLoader final : public Collector {
 public:
  explicit HashLoader(const Loading& loading) : Collector(loading) {}

  Expiry soonest() const { return soonest_; }

 private:
  void field(std::string_view name, std::string_view value, Expiry expiry) override {
    const Settings& settings = loading_.settings;
    // Valkey takes later times than Redis does.
    if (expiry) expiry = std::min(*expiry, Hash::kExpiryMax);
    if (expiry_index::sooner(expiry, soonest_)) soonest_ = expiry;
    const bool is_short =
        std::max(name.size(), value.size()) <= settings.hash_max_listpack_value_bytes;
    TreeKey buffer;
    collect({name, stored_value::encode(value, expiry, buffer)},
            count() < settings.hash_max_listpack_entries && (is_short || loading_.came_packed()));
  }

  void build_small(Elements& elements) override {
    Tree tree(loading_.draft);
    if (soonest_ || loading_.key.encoding == encoding_name(Encoding::kListpackEx)) {
      tree.set_meta(Encoding::kListpackEx);
      std::ranges::stable_sort(elements, expiry_index::sooner, [](const Record& element) {
        return stored_value::expiry_of(element.value);
      });
    }
    for (const Record& element : elements) tree.append(element);
  }

  void add_records(const Record& element, Sorter& records) override {
    records.add({member_index::key_of(element.key), element.value});
    if (const Expiry expiry = stored_value::expiry_of(element.value)) {
      records.add({expiry_index::key_of(*expiry, element.key), {}});
    }
  }

  Encoding large_encoding() const override { return Encoding::kHashtable; }

  Expiry soonest_;
};

}  // namespace

void load_hash(const Loading& loading) {
  HashLoader hash(loading);
  hash.load();
  loading.draft.set_part_expiry(hash.soonest());
}

}  // namespace spillway::loader
