#include "commands/activity/slow_log.h"

#include <fmt/core.h>

#include <cstddef>

namespace spillway {
namespace {

std::string shorten(std::string_view word, std::size_t bytes_max) {
  if (word.size() <= bytes_max) return std::string(word);
  return fmt::format("{}... ({} more bytes)", word.substr(0, bytes_max), word.size() - bytes_max);
}

}  // namespace

void SlowLog::add(std::span<const std::string_view> words, const Session* client, UnixMillis now,
                  std::chrono::nanoseconds duration) {
  Record& record = records_.emplace_front(Record{next_id_++, now, duration});
  const std::size_t words_max = settings_.slowlog_entry_max_words;
  const std::size_t kept = words.size() <= words_max ? words.size() : words_max - 1;
  for (const std::string_view word : words.first(kept)) {
    record.words.push_back(shorten(word, settings_.slowlog_entry_max_word_bytes));
  }
  if (kept < words.size()) {
    record.words.push_back(fmt::format("... ({} more arguments)", words.size() - kept));
  }
  if (client != nullptr) {
    record.client_address = client->address;
    record.client_name = client->name;
  }
  while (records_.size() > settings_.slowlog_max_len) records_.pop_back();
}

}  // namespace spillway
