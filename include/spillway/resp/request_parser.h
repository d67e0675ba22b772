#pragma once

#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace spillway::resp {

// The words of some requests, end to end. They view the parsed input, or `unquoted`.
struct Words {
  std::vector<std::string_view> views;
  std::forward_list<std::vector<std::string>> unquoted;

  void clear() {
    views.clear();
    unquoted.clear();
  }
};

// Parses multibulk and inline requests. A declared length allocates nothing, and a request that
// arrives in pieces is read twice in all, however many the pieces.
class RequestParser {
 public:
  static constexpr std::size_t kLineBytesMax = 64 * 1024;
  static constexpr std::int64_t kWordsMax = std::numeric_limits<std::int32_t>::max();

  void limit_bulk_bytes(std::uint64_t bytes) { bulk_bytes_max_ = bytes; }

  // Until a client has authenticated, it may send only what that takes.
  void distrust(bool distrusted) { distrusted_ = distrusted; }

  // Appends the words of the request at the front of `input` and returns its size. A blank request
  // has a size but no words. Returns 0 if it is not whole: the next call must then start at the
  // same request. Throws ProtocolError, leaving `words` with an unspecified tail.
  std::size_t parse(std::string_view input, Words& words);

 private:
  // How far a multibulk request is known to be well-formed.
  struct Progress {
    std::size_t offset = 0;
    std::int64_t words_left = 0;
  };

  template <typename OnWord>
  bool read_words(std::string_view input, Progress& progress, OnWord on_word) const;

  std::uint64_t bulk_bytes_max_ = std::numeric_limits<std::int64_t>::max();
  bool distrusted_ = false;
  Progress unfinished_;
};

}  // namespace spillway::resp
