// How a unit reads the pages that are not in memory.

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "keyspace/unit.h"

namespace spillway {

Entry& Unit::read_page(const PageId& id) {
  read_pages({&id, 1});
  Entry* const entry = pages().find(id);
  if (entry == nullptr) throw missing_page(id);
  return *entry;
}

void Unit::read_pages(std::span<const PageId> ids) {
  // A command that has come further than this would lose too much by starting again.
  constexpr std::size_t kRetriedPagesMax = 256;
  if (rehearsing_) throw ColdPages{{ids.begin(), ids.end()}};
  databases_.spill_pages_after_reads();
  const auto admit = [&](std::size_t index, std::string_view bytes) {
    pages().admit_in_passing(ids[index], bytes);
    ++databases_.ledger().statistics.pages_read_in_place;
  };
  if (!may_retry_ || edits_ > 0 || pages_met_ > kRetriedPagesMax) {
    return pages().store().read_pages(ids, admit);
  }

  pages().store().read_cached_pages(ids, admit);
  ColdPages cold;
  std::ranges::copy_if(ids, std::back_inserter(cold.pages),
                       [&](const PageId& id) { return pages().find(id) == nullptr; });
  if (!cold.pages.empty()) throw std::move(cold);
}

}  // namespace spillway
