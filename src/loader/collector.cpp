#include "loader/collector.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "spillway/text.h"
#include "values/member_index.h"
#include "values/tree_appender.h"

namespace spillway::loader {

void Collector::load() {
  loading_.reader.read_value(*this);
  if (records_) return build_large();
  if (count_ == 0) return;
  Elements elements = small_elements();
  check_distinct(elements);
  build_small(elements);
}

void Collector::collect(const Record& element, bool fits) {
  ++count_;
  if (!fits && !records_) {
    records_.emplace(loading_.unit);
    for (const Record& earlier : small_elements()) add_records(earlier, *records_);
  }
  if (records_) return add_records(element, *records_);
  bytes_.insert(bytes_.end(), element.key.begin(), element.key.end());
  bytes_.insert(bytes_.end(), element.value.begin(), element.value.end());
  sizes_.push_back({element.key.size(), element.value.size()});
}

Collector::Elements Collector::small_elements() const {
  Elements elements;
  elements.reserve(sizes_.size());
  const char* next = bytes_.data();
  for (const auto [name, value] : sizes_) {
    elements.push_back({{next, name}, {next + name, value}});
    next += name + value;
  }
  return elements;
}

void Collector::check_distinct(Elements elements) const {
  std::ranges::sort(elements, {}, &Record::key);
  const auto repeated = std::ranges::adjacent_find(elements, {}, &Record::key);
  if (repeated != elements.end()) refuse_repeat(repeated->key);
}

void Collector::build_large() {
  Tree(loading_.draft).set_meta(large_encoding());
  TreeAppender tree(loading_.draft);
  std::string previous;
  records_->visit_sorted([&](const Record& record) {
    if (member_index::owns(record.key)) {
      if (record.key == previous) refuse_repeat(member_index::member_of(record.key));
      previous = record.key;
    }
    tree.append(record);
    return true;
  });
  tree.finish();
}

void Collector::refuse_repeat(std::string_view name) const {
  constexpr std::size_t kShownBytesMax = 128;
  loading_.reader.fail_at(loading_.key.offset,
                          fmt::format("the {} {} has {} twice", loading_.key.type_name,
                                      quote(loading_.key.name.substr(0, kShownBytesMax)),
                                      quote(name.substr(0, kShownBytesMax))));
}

}  // namespace spillway::loader
