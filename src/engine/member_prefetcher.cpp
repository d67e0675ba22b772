#include "engine/member_prefetcher.h"

#include <algorithm>
#include <utility>

#include "spillway/text.h"
#include "values/chunked_bytes.h"
#include "values/member_index.h"

namespace spillway {

void MemberPrefetcher::add(const Entry& key, std::string_view member) {
  if (!key.live() || key.simple()) return;
  const Head head = key.head();
  if (!head.pages) return;
  Descent descent{.node = Node(head.bytes.substr(Cursor::root_offset(head.bytes))),
                  .page = {.object = head.pages.object, .type = head.type}};
  if (head.type == ValueType::kString) {
    const auto byte = static_cast<std::uint64_t>(parse_integer(member).value_or(0)) / 8;
    descent.key.append(ChunkKey(static_cast<std::uint32_t>(byte / ChunkedBytes::kChunkBytesMax)));
    descent.value_offset = byte % ChunkedBytes::kChunkBytesMax;
  } else if (head.type == ValueType::kHash || head.type == ValueType::kSet ||
             head.type == ValueType::kZset) {
    descent.key = member_index::key_of(member);
  } else {
    return;
  }
  descents_.push_back(std::move(descent));
}

void MemberPrefetcher::run() {
  // With fewer, searching twice costs more than the overlap gains.
  constexpr std::ptrdiff_t kDescentsMin = 4;
  const auto goes_on = [](const Descent& descent) { return descent.node.level() > 0; };
  while (std::ranges::count_if(descents_, goes_on) >= kDescentsMin) descend();
  for (const Descent& descent : descents_) {
    if (descent.value_offset == 0 || goes_on(descent)) continue;
    const Node& leaf = descent.node;
    const std::size_t index = leaf.lower_bound(descent.key);
    if (index < leaf.count()) prefetch(leaf.record(index).value.data() + descent.value_offset);
  }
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
