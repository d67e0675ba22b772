#include "values/tree_appender.h"

#include "values/tree_editor.h"

namespace spillway {

void TreeAppender::append(const Record& record) {
  constexpr std::size_t kLeavesAtOnce = 24;
  bytes_.append(record.key);
  bytes_.append(record.value);
  record_sizes_.push_back({record.key.size(), record.value.size()});
  cost_ += Node::cost(record);
  if (cost_ >= kLeavesAtOnce * sizes_.leaf_bytes) finish();
}

void TreeAppender::finish() {
  if (record_sizes_.empty()) return;
  std::vector<Record> records;
  records.reserve(record_sizes_.size());
  const char* next = bytes_.data();
  for (const auto [key, value] : record_sizes_) {
    records.push_back({{next, key}, {next + key, value}});
    next += key + value;
  }
  const Tree tree(body_, sizes_);
  TreeEditor(tree.at(tree.size()), sizes_).edit_leaf(0, records);
  bytes_.clear();
  record_sizes_.clear();
  cost_ = 0;
}

}  // namespace spillway
