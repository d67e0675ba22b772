#pragma once

#include <absl/container/node_hash_map.h>

#include <atomic>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "spillway/error.h"
#include "storage/store/cursors.h"
#include "values/body.h"

namespace spillway {

// A value as a snapshot of the store has it, for any one thread to read. It keeps a few pages.
class SnapshotBody final : private PageHolds, public Body {
 public:
  // What a read throws once `cancelled` is set.
  struct Cancelled {};

  SnapshotBody(const Store& store, const Snapshot& snapshot, const Head& head,
               const std::atomic<bool>& cancelled)
      : Body(head, *this), store_(store), snapshot_(snapshot), cancelled_(cancelled) {}

  std::string_view page(PageNumber number) override;
  bool has_in_memory(PageNumber number) override { return pages_.contains(number); }
  void read_ahead(std::span<const PageNumber> numbers) override;

 private:
  [[noreturn]] static void refuse() { halt("a snapshot was to be changed"); }

  void erase() override { refuse(); }
  std::span<char> edit_page(PageNumber) override { refuse(); }
  char* resize_page(PageNumber, std::size_t) override { refuse(); }
  PageNumber add_page(std::string_view) override { refuse(); }
  void remove_page(PageNumber) override { refuse(); }
  void remove_all_pages() override { refuse(); }
  char* write_head(std::size_t, bool) override { refuse(); }

  const Store& store_;
  const Snapshot& snapshot_;
  const std::atomic<bool>& cancelled_;
  absl::node_hash_map<PageNumber, std::string> pages_;
  std::size_t bytes_read_ = 0;
};

}  // namespace spillway
