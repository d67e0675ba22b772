#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "commands/command_context.h"
#include "commands/command_spec.h"
#include "commands/zset/doubles.h"
#include "scripting/shebang.h"
#include "spillway/resp/reply_buffer.h"

namespace spillway {

// Drops a reply that outgrows its limit, and stops its command if that only reads.
class BoundedReply final : public resp::ReplyBuffer {
 public:
  void start(std::size_t bytes_max, bool only_reads) {
    take_back(0);
    bytes_max_ = bytes_max;
    only_reads_ = only_reads;
    overflowed_ = false;
  }
  bool overflowed() const { return overflowed_; }

  void retire_tail() override {
    overflowed_ = overflowed_ || tail.size() > bytes_max_;
    if (!overflowed_) return;
    take_back(0);
    if (only_reads_) throw CommandError("ERR the reply is too large");
  }
  void open_gap() override {
    if (!overflowed_) ReplyBuffer::open_gap();
  }
  void fill_gap(std::string_view bytes) override {
    if (!overflowed_) ReplyBuffer::fill_gap(bytes);
  }

 private:
  std::size_t bytes_max_ = 0;
  bool only_reads_ = false;
  bool overflowed_ = false;
};

// Shared by all calls of all scripts, so that none allocates.
struct CallBuffers {
  std::vector<std::string_view> words;
  // The text of those words that were numbers.
  std::vector<DoubleText> numbers;
  BoundedReply reply;
};

// Runs the commands of one script as parts of the command that started it. The session gets its
// database back at the end.
class CommandCaller {
 public:
  // Throws CommandError if a script with these flags may not start now.
  CommandCaller(CommandContext& ctx, CallBuffers& buffers, ScriptFlag flags, bool read_only);
  CommandCaller(const CommandCaller&) = delete;
  CommandCaller& operator=(const CommandCaller&) = delete;
  ~CommandCaller();

  CallBuffers& buffers() { return buffers_; }
  resp::Protocol protocol() const { return writer_.protocol(); }
  void set_protocol(resp::Protocol protocol) { writer_.set_protocol(protocol); }
  // False while the script asks for its writes to be kept from the log or from replicas.
  bool propagates = true;
  bool has_written() const { return has_written_; }

  // These are for the command in `buffers().words`.

  // Its row whatever its arity, or null. Gives the command its true name.
  const CommandSpec* identify();
  bool permits(const CommandSpec& spec);
  // Returns its error, which has been counted, or else leaves its reply in the buffers.
  // Throws StorageError.
  std::optional<std::string> call(std::size_t reply_bytes_max);

 private:
  std::optional<std::string> refusal(const CommandSpec* spec);
  std::optional<std::string> server_refusal(Flag flags);
  Flag write_flags(bool grows) const;
  bool has_room_to_write();

  CommandContext& ctx_;
  CallBuffers& buffers_;
  resp::ReplyWriter writer_;
  ScriptFlag flags_;
  std::uint32_t database_;
  bool read_only_;
  bool has_written_ = false;
  // Since memory was last measured: an upper guess at what its writes have taken.
  std::size_t unmeasured_bytes_ = 0;
  std::optional<std::size_t> memory_bytes_max_;
};

}  // namespace spillway
