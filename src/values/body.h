#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "spillway/value.h"
#include "values/page_holds.h"

namespace spillway {

// Where one value's bytes live: in its head, and in numbered pages once it is large. It may belong
// to a key, to a value that is being built, or to a snapshot of the store, and values cannot tell.
//
// A page's bytes stay in place until that page is changed, or, unless it is held, until any value
// reads or adds another. Reads throw if the page cannot be had.
class Body {
 public:
  Body(const Body&) = delete;
  Body& operator=(const Body&) = delete;

  // Without bytes if there is no value yet. The first change creates it.
  const Head& head() const { return head_; }
  PageHolds& holds() const { return holds_; }

  // Makes the head's bytes writable and `size` long. Those that it had stay, as far as they fit.
  char* resize_head(std::size_t size) { return write_head(size, /*only_bytes=*/true); }
  // These may move the head's bytes.
  void set_part_expiry(Expiry expiry) {
    if (expiry == head_.part_expiry) return;
    head_.part_expiry = expiry;
    write_head();
  }
  void set_string_form(bool spliced, bool chunked) {
    head_.spliced = spliced;
    head_.chunked = chunked;
    write_head();
  }
  // Deletes the value, with its pages and its key's expiry.
  virtual void erase() = 0;

  virtual std::string_view page(PageNumber number) = 0;
  virtual bool has_in_memory(PageNumber number) = 0;
  // Reads pages side by side, because they will be wanted soon.
  virtual void read_ahead(std::span<const PageNumber> numbers) = 0;

  // Whoever changes pages must also change the head, if only by `resize_head` to the same size.
  // Adding and removing may move the head's bytes.
  virtual std::span<char> edit_page(PageNumber number) = 0;
  virtual char* resize_page(PageNumber number, std::size_t size) = 0;
  virtual PageNumber add_page(std::string_view bytes) = 0;
  virtual void remove_page(PageNumber number) = 0;
  virtual void remove_all_pages() = 0;

 protected:
  Body(const Head& head, PageHolds& holds) : head_(head), holds_(holds) {}
  ~Body() = default;

  // Stores `head_` with bytes of `size`, and points it at them.
  virtual char* write_head(std::size_t size, bool only_bytes) = 0;
  void write_head() { write_head(head_.bytes.size(), /*only_bytes=*/false); }

  Head head_;

 private:
  PageHolds& holds_;
};

}  // namespace spillway
