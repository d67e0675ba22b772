#include "loader/load_value.h"

#include <array>
#include <cstddef>

#include "loader/filter_loader.h"
#include "loader/value_loaders.h"
#include "storage/rdb/module_items.h"
#include "values/list/list.h"
#include "values/string/string_value.h"

namespace spillway::loader {
namespace {

void load_string(const Loading& loading) {
  struct Visitor final : rdb::ValueVisitor {
    explicit Visitor(Body& body) : string(body) {}

    void begin_string(std::uint64_t size) override { string.create(size); }
    void string_piece(std::string_view piece) override {
      string.fill(filled, piece);
      filled += piece.size();
    }

    String string;
    std::size_t filled = 0;
  } visitor(loading.draft);
  loading.reader.read_value(visitor);
}

void load_list(const Loading& loading) {
  struct Visitor final : rdb::ValueVisitor {
    Visitor(Body& body, ListpackLimit limit) : list(body, limit) {}

    void element(std::string_view bytes) override { list.push(List::End::kRight, bytes); }

    List list;
  } visitor(loading.draft, {loading.settings.list_max_listpack_size});
  loading.reader.read_value(visitor);
}

// `kLoad` builds the value from its items, and calls their `fail` if they make no sense.
template <void (*kLoad)(rdb::ModuleReader& items, Body& body)>
void load_module_value(const Loading& loading) {
  struct Visitor final : rdb::ValueVisitor {
    explicit Visitor(Body& target) : body(target) {}

    void module_value(rdb::ModuleReader& items) override {
      kLoad(items, body);
      if (!items.at_end()) items.fail("a module's value has more items than its type");
    }

    Body& body;
  } visitor(loading.draft);
  loading.reader.read_value(visitor);
}

// By ValueType. Those of modules' types come last, each as load_module_value<its function>.
constexpr std::array<void (*)(const Loading&), kTypeCount> kLoaders = {
    load_string,
    load_hash,
    load_list,
    load_set,
    load_zset,
    load_stream,
    load_module_value<load_bloom_filter>,
    load_module_value<load_cuckoo_filter>,
    load_module_value<load_count_min_sketch>,
    load_module_value<load_top_k>,
};

}  // namespace

bool can_hold(const RdbRecord& key) {
  return key.kind == RdbRecord::Kind::kKey && key.type.has_value();
}

bool load_value(RdbReader& reader, const RdbRecord& key, Unit& unit, const Settings& settings,
                Draft& draft) {
  kLoaders[static_cast<std::size_t>(*key.type)]({reader, key, unit, settings, draft});
  return key.type == ValueType::kString || !draft.head().bytes.empty();
}

}  // namespace spillway::loader
