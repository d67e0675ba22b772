#include "engine/page_fetcher.h"

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <utility>

namespace spillway {

struct PageFetcher::Job {
  void read(const Store& store) {
    // Under what the scheduler lets memory run over by, so that none spills before it is used.
    constexpr std::size_t kBytesMax = 2 * kMiB;
    constexpr std::size_t kChunkPages = 32;
    std::size_t total = 0;
    try {
      for (std::span<const PageId> rest = pages; !rest.empty() && total < kBytesMax;) {
        const std::span<const PageId> chunk = rest.first(std::min(rest.size(), kChunkPages));
        store.read_pages(chunk, [&](std::size_t index, std::string_view bytes) {
          if (total >= kBytesMax) return;
          found.emplace_back(chunk[index], bytes);
          total += bytes.size();
        });
        rest = rest.subspan(chunk.size());
      }
    } catch (const StorageError&) {
      // The command meets the same error when at last it reads the page itself.
    }
  }

  std::vector<PageId> pages;
  ReadTicket ticket;
  // The executor takes it out, so that what it holds is never freed by a reader.
  std::function<void()> done;
  std::vector<std::pair<PageId, std::string>> found;
};

void PageFetcher::start(std::vector<PageId> pages, std::function<void()> done) {
  auto job = std::make_shared<Job>(
      Job{std::move(pages), databases_.ticket_for_cold_names(), std::move(done)});
  readers_.post([this, job] {
    job->read(databases_.pages().store());
    mailbox_.post([this, job] {
      install(*job);
      std::exchange(job->done, nullptr)();
    });
  });
}

void PageFetcher::install(const Job& job) {
  if (!databases_.holds(job.ticket)) return;
  for (const auto& [page, bytes] : job.found) databases_.pages().admit(page, bytes);
  databases_.ledger().statistics.fetched_pages += job.found.size();
}

}  // namespace spillway
