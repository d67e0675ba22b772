#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

namespace spillway {

// The pages that cursors stand on, by the address of their bytes. These must not be spilled.
class PageHolds {
 public:
  // Keeps one page at a time. It never reads the page, so it may outlive it.
  class Hold {
   public:
    Hold() = default;
    Hold(Hold&& other) noexcept { swap(other); }
    Hold& operator=(Hold&& other) noexcept {
      swap(other);
      return *this;
    }
    ~Hold() {
      if (holds_ != nullptr) holds_->release(slot_);
    }

    void keep(PageHolds& holds, const char* page) {
      if (holds_ != nullptr) {
        holds.pages_[slot_] = page;
        return;
      }
      holds_ = &holds;
      slot_ = holds.take(page);
    }

   private:
    void swap(Hold& other) {
      std::swap(holds_, other.holds_);
      std::swap(slot_, other.slot_);
    }

    PageHolds* holds_ = nullptr;
    std::size_t slot_ = 0;
  };

  bool held(const char* page) const { return std::ranges::find(pages_, page) != pages_.end(); }

 private:
  std::size_t take(const char* page) {
    if (free_slots_.empty()) {
      pages_.push_back(page);
      return pages_.size() - 1;
    }
    const std::size_t slot = free_slots_.back();
    free_slots_.pop_back();
    pages_[slot] = page;
    return slot;
  }
  void release(std::size_t slot) {
    pages_[slot] = nullptr;
    free_slots_.push_back(slot);
    if (free_slots_.size() < pages_.size()) return;
    pages_.clear();
    free_slots_.clear();
  }

  std::vector<const char*> pages_;
  std::vector<std::size_t> free_slots_;
};

}  // namespace spillway
