#include "keyspace/paged_body.h"

#include <utility>
#include <vector>

namespace spillway {

[[gnu::flatten]] std::string_view PagedBody::page(PageNumber number) {
  return unit_.page(id_of(number)).bytes();
}

void PagedBody::read_ahead(std::span<const PageNumber> numbers) {
  std::vector<PageId> cold;
  for (const PageNumber number : numbers) {
    if (!has_in_memory(number)) cold.push_back(id_of(number));
  }
  if (!cold.empty()) unit_.read_pages(cold);
}

std::span<char> PagedBody::edit_page(PageNumber number) {
  Entry& entry = unit_.page(id_of(number));
  const std::size_t size = entry.bytes().size();
  note_edit();
  return {pages().resize(entry, size).mutable_bytes(), size};
}

char* PagedBody::resize_page(PageNumber number, std::size_t size) {
  Entry& entry = unit_.page(id_of(number));
  note_edit();
  return pages().resize(entry, size).mutable_bytes();
}

PageNumber PagedBody::add_page(std::string_view bytes) {
  note_edit();
  if (!head_.pages) head_.pages.object = pages().new_object();
  note_growth();
  pages().add(id_of(++head_.pages.last), bytes);
  write_head();
  return head_.pages.last;
}

void PagedBody::remove_page(PageNumber number) {
  note_edit();
  pages().remove(id_of(number));
}

void PagedBody::remove_all_pages() {
  if (!head_.pages) return;
  note_edit();
  pages().drop(head_.type, std::exchange(head_.pages, {}));
  write_head();
}

}  // namespace spillway
