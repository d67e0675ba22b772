#include "rdb/snapshot_body.h"

#include <vector>

#include "spillway/byte_buffer.h"

namespace spillway {

std::string_view SnapshotBody::page(PageNumber number) {
  if (!has_in_memory(number)) read_ahead({&number, 1});
  const auto found = pages_.find(number);
  if (found == pages_.end()) throw missing_page({head_.pages.object, number, head_.type});
  return found->second;
}

void SnapshotBody::read_ahead(std::span<const PageNumber> numbers) {
  if (cancelled_) throw Cancelled();
  if (bytes_read_ > kMiB) {
    absl::erase_if(pages_, [&](const auto& page) { return !held(page.second.data()); });
    bytes_read_ = 0;
  }
  std::vector<PageId> ids;
  for (const PageNumber number : numbers) {
    if (!has_in_memory(number)) ids.push_back({head_.pages.object, number, head_.type});
  }
  const auto keep = [&](std::size_t index, std::string_view bytes) {
    pages_.emplace(ids[index].number, bytes);
    bytes_read_ += bytes.size();
  };
  store_.read_pages(ids, keep, &snapshot_);
}

}  // namespace spillway
