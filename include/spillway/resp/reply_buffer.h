#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "spillway/resp/reply_writer.h"

namespace spillway::resp {

// Keeps all replies in its tail.
class ReplyBuffer : public ReplySink {
 public:
  void retire_tail() override {}
  void open_gap() override { gaps_.push_back(tail.size()); }
  void fill_gap(std::string_view bytes) override {
    tail.insert(gaps_.back(), bytes);
    gaps_.pop_back();
  }
  std::uint64_t end() const override { return tail.size(); }
  void take_back(std::uint64_t start) override {
    gaps_.clear();
    tail.truncate(start);
  }

 private:
  std::vector<std::size_t> gaps_;
};

// Keeps none for long.
class IgnoredReplies : public ReplySink {
 public:
  void retire_tail() override { tail.clear(); }
  void open_gap() override {}
  void fill_gap(std::string_view /*bytes*/) override {}
  std::uint64_t end() const override { return 0; }
  void take_back(std::uint64_t /*start*/) override {}
};

}  // namespace spillway::resp
