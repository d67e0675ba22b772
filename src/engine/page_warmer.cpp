#include "engine/page_warmer.h"

#include <spdlog/spdlog.h>

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "storage/store/cursors.h"

namespace spillway {

struct PageWarmer::Reading {
  void read(const Store& store) {
    constexpr std::size_t kBatchBytes = 256 * kKiB;
    pages.clear();
    try {
      if (!cursor) cursor.emplace(Snapshot(store), from, Walk::kLong);
      for (std::size_t bytes = 0; cursor->valid() && bytes < kBatchBytes; cursor->next()) {
        bytes += pages.emplace_back(cursor->page(), cursor->bytes()).second.size();
      }
    } catch (const StorageError& error) {
      spdlog::error("Warming memory failed: {}", error.what());
      failed = true;
    }
  }

  // The first that has not been brought in.
  PageId from;
  std::optional<PageCursor> cursor;
  // Taken before the cursor was made.
  ReadTicket ticket;
  std::vector<std::pair<PageId, std::string>> pages;
  bool failed = false;
};

PageWarmer::PageWarmer(Databases& databases, WorkerPool& readers, Mailbox& mailbox)
    : databases_(databases), readers_(readers), mailbox_(mailbox) {}

PageWarmer::~PageWarmer() = default;

void PageWarmer::start() {
  stopped_ = false;
  if (active() || databases_.pages().next_object() == 1) return;
  reading_ = std::make_unique<Reading>();
  read_batch();
}

void PageWarmer::read_batch() {
  if (!reading_->cursor) reading_->ticket = databases_.ticket_for_any_names();
  readers_.post([this] {
    reading_->read(databases_.pages().store());
    mailbox_.post([this] { install_batch(); });
  });
}

void PageWarmer::install_batch() {
  Reading& reading = *reading_;
  if (stopped_ || reading.failed || databases_.nearly_full()) return reading_.reset();
  if (!databases_.holds(reading.ticket)) {
    reading.cursor.reset();
    return read_batch();
  }

  for (const auto& [page, bytes] : reading.pages) databases_.pages().admit(page, bytes);
  if (reading.cursor->valid()) {
    reading.from = reading.cursor->page();
    return read_batch();
  }
  const std::size_t next_type = static_cast<std::size_t>(reading.from.type) + 1;
  if (next_type == kTypeCount) return reading_.reset();
  reading.from = {.type = static_cast<ValueType>(next_type)};
  reading.cursor.reset();
  read_batch();
}

}  // namespace spillway
