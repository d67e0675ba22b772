#include "engine/request_batch.h"

#include "commands/command_table.h"
#include "spillway/byte_buffer.h"
#include "spillway/error.h"

namespace spillway {

std::size_t RequestBatch::parse(std::string_view input, std::size_t requests_max,
                                const CommandNames* names) {
  constexpr std::size_t kWordsKeptMax = 64 * kKiB;
  if (words_.views.capacity() > kWordsKeptMax) words_ = {};
  words_.clear();
  requests_.clear();
  std::size_t parsed = 0;
  try {
    while (requests_.size() < requests_max && parsed < input.size()) {
      const std::size_t first_word = words_.views.size();
      const std::size_t bytes = parser_.parse(input.substr(parsed), words_);
      if (bytes == 0) break;
      parsed += bytes;
      if (words_.views.size() == first_word) continue;

      Request& request = requests_.emplace_back();
      request.end_byte = parsed;
      request.first_word = static_cast<std::uint32_t>(first_word);
      request.word_count = static_cast<std::uint32_t>(words_.views.size() - first_word);
      if (names != nullptr && names->changed()) [[unlikely]] {
        const std::optional<std::string_view> name = names->true_name(words_.views[first_word]);
        request.hidden = !name;
        if (request.hidden) continue;
        words_.views[first_word] = *name;
      }
      const Arguments args = arguments(request);
      // A pipeline mostly repeats one command.
      const Request* const last = requests_.size() > 1 ? &request - 1 : nullptr;
      const bool repeats = last != nullptr && last->spec != nullptr &&
                           last->word_count == request.word_count &&
                           last->spec->name.size() == args.bytes(0).size() &&
                           words_.views[last->first_word] == args.bytes(0);
      request.spec = repeats ? last->spec : find_command(args);
      if (request.spec == nullptr) continue;
      request.preparation = request.spec->preparation != nullptr ? request.spec->preparation(args)
                                                                 : Preparation::kKeys;
    }
  } catch (const ProtocolError& error) {
    protocol_error_ = error.what();
  }
  return parsed;
}

}  // namespace spillway
