#include "engine/member_prefetcher.h"

#include "values/member_index.h"

namespace spillway {

void MemberPrefetcher::add(const Entry& key, std::string_view member) {
  if (!key.live() || key.simple()) return;
  const Head head = key.head();
  const bool has_members = head.type == ValueType::kHash || head.type == ValueType::kSet ||
                           head.type == ValueType::kZset;
  if (!has_members || !head.pages) return;
  descents_.push_back({.key = member_index::key_of(member),
                       .node = Node(head.bytes.substr(Cursor::root_offset(head.bytes))),
                       .page = {.object = head.pages.object, .type = head.type}});
}

void MemberPrefetcher::run() {
  // With fewer, searching twice costs more than the overlap gains.
  constexpr std::size_t kDescentsMin = 4;
  const auto goes_on = [](const Descent& descent) { return descent.node.level() > 0; };
  while (std::ranges::count_if(descents_, goes_on) >= std::ptrdiff_t{kDescentsMin}) descend();
  descents_.clear();
}

void MemberPrefetcher::descend() {
  const EntryTable& table = pages_.resident().table();
  for (Descent& descent : descents_) {
    if (descent.node.level() == 0) continue;
    const std::size_t index = descent.node.child_for(descent.key);
    descent.span = descent.node.span_of(index, descent.span);
    descent.page.number = descent.node.link(index).page;
    descent.page_hash = PageName(descent.page).hashed().hash;
    prefetch(table.home_slot(descent.page_hash));
  }
  for (const Descent& descent : descents_) {
    if (descent.node.level() == 0) continue;
    if (const Entry* entry = table.likely_entry(descent.page_hash)) touch_two_lines(entry);
  }
  for (Descent& descent : descents_) {
    if (descent.node.level() == 0) continue;
    const Entry* const entry = pages_.find(descent.page);
    descent.node = Node(entry != nullptr ? entry->bytes() : std::string_view());
    if (descent.node.level() == 0) descent.node.prefetch_near(descent.key, descent.span);
  }
}

}  // namespace spillway
