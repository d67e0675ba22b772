#include <algorithm>
#include <utility>

#include "loader/collector.h"
#include "values/zset/sorted_set.h"

namespace spillway::loader {
namespace {

// An element's value is its score's code.
TreeKey score_key(const Record& element) {
  TreeKey key;
  key.append(element.value).append(element.key);
  return key;
}

class ZsetLoader final : public Collector {
 public:
  explicit ZsetLoader(const Loading& loading) : Collector(loading) {}

 private:
  void scored_member(std::string_view member, double score) override {
    const Settings& settings = loading_.settings;
    const bool is_short = member.size() <= settings.zset_max_listpack_value_bytes;
    collect({member, score_code::encode(score)},
            count() < settings.zset_max_listpack_entries && (is_short || loading_.came_packed()));
  }

  void build_small(Elements& elements) override {
    std::ranges::sort(elements, {},
                      [](const Record& element) { return std::pair(element.value, element.key); });
    Tree tree(loading_.draft);
    tree.set_meta(Encoding::kListpack);
    for (const Record& element : elements) tree.append({score_key(element), {}});
  }

  void add_records(const Record& element, Sorter& records) override {
    records.add({member_index::key_of(element.key), element.value});
    records.add({score_key(element), {}});
  }

  Encoding large_encoding() const override { return Encoding::kSkiplist; }
};

}  // namespace

void load_zset(const Loading& loading) { ZsetLoader(loading).load(); }

}  // namespace spillway::loader
