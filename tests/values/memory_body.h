#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstring>
#include <map>
#include <memory>
#include <set>
#include <string_view>
#include <vector>

#include "values/body.h"

namespace spillway {

// A value in plain memory, as unkind as a Body may be: whatever is allowed to move does, and leaves
// rubbish behind.
class MemoryBody final : private PageHolds, public Body {
 public:
  explicit MemoryBody(ValueType type = ValueType::kList) : Body({.type = type}, *this) {}

  void erase() override {
    remove_all_pages();
    head_ = {.type = head_.type};
  }

  std::string_view page(PageNumber number) override {
    if (recent_ != number && pages_.contains(recent_) && !held(pages_[recent_].data())) {
      move(pages_[recent_], pages_[recent_].size());
    }
    recent_ = number;
    pages_read.insert(number);
    return {pages_.at(number).data(), pages_.at(number).size()};
  }
  bool has_in_memory(PageNumber /*number*/) override { return false; }
  void read_ahead(std::span<const PageNumber> numbers) override {
    for (const PageNumber number : numbers) page(number);
  }

  std::span<char> edit_page(PageNumber number) override {
    const std::size_t size = pages_.at(number).size();
    return {resize_page(number, size), size};
  }
  char* resize_page(PageNumber number, std::size_t size) override {
    return move(pages_.at(number), size);
  }
  PageNumber add_page(std::string_view bytes) override {
    head_.pages = {1, head_.pages.last + 1};
    pages_[head_.pages.last].assign(bytes.begin(), bytes.end());
    write_head(head_.bytes.size(), false);
    return head_.pages.last;
  }
  void remove_page(PageNumber number) override { EXPECT_EQ(pages_.erase(number), 1U); }
  void remove_all_pages() override {
    pages_.clear();
    head_.pages = {};
  }

  std::size_t pages() const { return pages_.size(); }
  std::set<PageNumber> pages_read;

 private:
  char* write_head(std::size_t size, bool /*only_bytes*/) override {
    head_.bytes = {move(head_bytes_, size), size};
    return head_bytes_.data();
  }

  char* move(std::vector<char>& bytes, std::size_t size) {
    std::vector<char> moved(size, '?');
    std::copy_n(bytes.begin(), std::min(size, bytes.size()), moved.begin());
    bytes.swap(moved);
    std::fill(moved.begin(), moved.end(), '!');
    rubbish_ = std::move(moved);
    return bytes.data();
  }

  std::vector<char> head_bytes_;
  std::map<PageNumber, std::vector<char>> pages_;
  std::vector<char> rubbish_;
  PageNumber recent_ = 0;
};

}  // namespace spillway
