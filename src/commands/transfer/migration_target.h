#pragma once

#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "spillway/byte_buffer.h"
#include "spillway/dialer.h"

namespace spillway {

// MIGRATE's connection to another server. Its calls block, and throw NetworkError.
class MigrationTarget {
 public:
  MigrationTarget(std::unique_ptr<Stream> stream, std::chrono::milliseconds timeout);

  void connect(std::string_view host, std::string_view port);

  // A command of `size` words, which starts with these.
  void begin_command(std::size_t size, std::initializer_list<std::string_view> words);
  // A word is begun, given in pieces, and ended.
  void begin_word(std::uint64_t size);
  void put_piece(std::string_view piece);
  void end_word() { put_piece("\r\n"); }
  void put_word(std::string_view word);
  void send(std::initializer_list<std::string_view> words) { begin_command(words.size(), words); }

  // Waits for the next reply. Returns nothing for OK, and otherwise what it says.
  std::optional<std::string> await_refusal();
  // Whether it was a read that failed.
  bool was_reading() const { return reading_; }

 private:
  void flush();

  std::unique_ptr<Stream> stream_;
  const std::chrono::milliseconds timeout_;
  ByteBuffer output_;
  ByteBuffer input_;
  bool reading_ = false;
};

}  // namespace spillway
