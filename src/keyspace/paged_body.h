#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "keyspace/unit.h"
#include "values/body.h"

namespace spillway {

// A value whose pages are in the executor's cache. Where its head is kept is left open.
class PagedBody : public Body {
 public:
  std::string_view page(PageNumber number) final;
  bool has_in_memory(PageNumber number) final { return pages().find(id_of(number)) != nullptr; }
  void read_ahead(std::span<const PageNumber> numbers) final;

  std::span<char> edit_page(PageNumber number) final;
  char* resize_page(PageNumber number, std::size_t size) final;
  PageNumber add_page(std::string_view bytes) final;
  void remove_page(PageNumber number) final;
  void remove_all_pages() final;

 protected:
  PagedBody(Unit& unit, const Head& head) : Body(head, unit.pages().holds()), unit_(unit) {}
  ~PagedBody() = default;

  PageCache& pages() const { return unit_.pages(); }

  // Before any change to a page.
  virtual void note_edit() = 0;
  // Before a page is added. The object is there, but may have no page yet.
  virtual void note_growth() = 0;

  Unit& unit_;

 private:
  PageId id_of(PageNumber number) const { return {head_.pages.object, number, head_.type}; }
};

}  // namespace spillway
