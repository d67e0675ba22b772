#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "spillway/byte_buffer.h"
#include "spillway/resp/encoding.h"

namespace spillway {

// Collects the commands of the commit that is still open. Each commit names its database first, so
// that replay can start at any of them.
class CommitBuilder {
 public:
  void append(std::uint32_t database, std::span<const std::string_view> words) {
    if (database != database_) [[unlikely]] {
      database_ = database;
      const std::string index = std::to_string(database);
      // In lower case, so that recovery can tell what Redis has appended.
      resp::append_command(bytes_, std::array<std::string_view, 2>{"select", index});
    }
    if (unit_commands_++ == 0) unit_start_ = bytes_.size();
    resp::append_command(bytes_, words);
  }

  // Ends a run of commands that must apply together. A commit is atomic by itself, but Redis needs
  // MULTI to know.
  void end_unit() {
    if (unit_commands_ > 1) [[unlikely]] {
      bytes_.insert(unit_start_, "*1\r\n$5\r\nMULTI\r\n");
      bytes_.append("*1\r\n$4\r\nEXEC\r\n");
    }
    commands_ += std::exchange(unit_commands_, 0);
  }

  // Adds a line that Redis skips, between two units. It starts with '#'.
  void annotate(std::string_view line) {
    bytes_.append(line);
    bytes_.append("\r\n");
  }

  bool in_unit() const { return unit_commands_ > 0; }
  std::string_view bytes() const { return bytes_.view(); }
  bool empty() const { return bytes_.empty(); }
  std::size_t size() const { return bytes_.size(); }
  std::size_t commands() const { return commands_; }

  // Ends the commit, between two units. The next is built in `spare`.
  ByteBuffer take(ByteBuffer spare) {
    database_.reset();
    commands_ = 0;
    return std::exchange(bytes_, std::move(spare));
  }

 private:
  ByteBuffer bytes_;
  std::optional<std::uint32_t> database_;
  std::size_t commands_ = 0;
  std::size_t unit_commands_ = 0;
  std::size_t unit_start_ = 0;
};

}  // namespace spillway
