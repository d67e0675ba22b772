#include <fmt/format.h>

#include <initializer_list>
#include <optional>

#include "tools/spillway/dumper.h"
#include "tools/spillway/resp_text.h"
#include "tools/spillway/stream_rebuilder.h"

namespace spillway::tool {
namespace {

// Commands that make each key anew, whatever the server had under its name.
class RespDumper final : public Dumper {
 public:
  RespDumper(Output& out, const std::string& path) : out_(out), scout_(path, progress_) {}

 private:
  static std::string time_word(UnixMillis time) { return std::to_string(to_unix_ms(time)); }

  void library(std::string_view source) override {
    put_command(out_.text, {"FUNCTION", "LOAD", "REPLACE", source});
    out_.drain();
  }

  rdb::ValueVisitor& begin_key(const RdbRecord& key) override {
    key_ = &key;
    if (database_ != key.database) put_command(out_.text, {"SELECT", std::to_string(key.database)});
    database_ = key.database;
    if (key.type != ValueType::kString) put_command(out_.text, {"DEL", key.name});
    if (key.type != ValueType::kStream) return *this;
    for (const RdbRecord* ahead = nullptr; ahead == nullptr || ahead->offset != key.offset;) {
      ahead = scout_.next();
      if (ahead == nullptr) scout_.reader().fail("it changed while it was read");
    }
    return stream_.emplace(out_, key.name, scout_.reader());
  }

  void end_key() override {
    if (key_->type == ValueType::kString || is_opaque(*key_)) out_.text += "\r\n";
    if (stream_) stream_->finish();
    stream_.reset();
    end_batch();
    if (key_->expiry) put_command(out_.text, {"PEXPIREAT", key_->name, time_word(*key_->expiry)});
    out_.drain();
  }

  void begin_string(std::uint64_t size) override {
    if (is_opaque(*key_)) {
      put_command(out_.text, {"RESTORE", key_->name, "0"}, 1);
    } else {
      put_command(out_.text, {"SET", key_->name}, 1);
    }
    put_header(out_.text, '$', size);
  }

  void string_piece(std::string_view piece) override {
    out_.text += piece;
    out_.drain();
  }

  void element(std::string_view bytes) override {
    add(key_->type == ValueType::kList ? "RPUSH" : "SADD", {bytes});
  }

  void field(std::string_view name, std::string_view value, Expiry expiry) override {
    if (expiry) {
      put_command(after_batch_,
                  {"HPEXPIREAT", key_->name, time_word(*expiry), "FIELDS", "1", name});
    }
    add("HSET", {name, value});
  }

  void scored_member(std::string_view member, double score) override {
    add("ZADD", {fmt::to_string(score), member});
  }

  void add(std::string_view command, std::initializer_list<std::string_view> words) {
    batch_command_ = command;
    for (const std::string_view word : words) put_word(batch_, word);
    batch_words_ += words.size();
    if (batch_.size() + after_batch_.size() >= Output::kBufferBytes) end_batch();
  }

  void end_batch() {
    if (batch_words_ == 0) return;
    put_command(out_.text, {batch_command_, key_->name}, batch_words_);
    out_.text.append(batch_).append(after_batch_);
    out_.drain();
    batch_.clear();
    after_batch_.clear();
    batch_words_ = 0;
  }

  Output& out_;
  // Never drawn, since the main pass has the line.
  Progress progress_;
  // Reads each stream just before the main pass does.
  RdbFile scout_;
  const RdbRecord* key_ = nullptr;
  std::optional<std::uint64_t> database_;
  std::optional<StreamRebuilder> stream_;
  std::string_view batch_command_;
  std::string batch_;
  std::uint64_t batch_words_ = 0;
  std::string after_batch_;
};

}  // namespace

std::unique_ptr<Dumper> make_resp_dumper(Output& out, const std::string& path) {
  return std::make_unique<RespDumper>(out, path);
}

}  // namespace spillway::tool
