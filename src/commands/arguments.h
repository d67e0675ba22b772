#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "commands/numbers.h"
#include "spillway/text.h"

namespace spillway {

// The words of one request. The first is the command's name.
class Arguments {
 public:
  explicit Arguments(std::span<const std::string_view> words) : words_(words) {}

  std::size_t size() const { return words_.size(); }
  std::span<const std::string_view> words() const { return words_; }
  std::string_view bytes(std::size_t index) const { return words_[index]; }
  bool is(std::size_t index, std::string_view keyword) const {
    return words_[index].size() == keyword.size() && equals_ignoring_case(words_[index], keyword);
  }
  // Whether any word from `first` on is `keyword`, be it an option or an option's value.
  bool mentions(std::size_t first, std::string_view keyword) const {
    for (std::size_t index = first; index < size(); ++index) {
      if (is(index, keyword)) return true;
    }
    return false;
  }

  // These throw CommandError.
  std::int64_t integer(std::size_t index, const char* error = errors::kNotInteger) const {
    return to_integer(words_[index], error);
  }
  std::int64_t integer(std::size_t index, IntegerRange range, const char* error = nullptr) const {
    return to_integer(words_[index], range, error);
  }

 private:
  std::span<const std::string_view> words_;
};

}  // namespace spillway
