#include "storage/aof/incr_reader.h"

#include <algorithm>

#include "spillway/hash.h"
#include "spillway/resp/request_parser.h"
#include "spillway/surplus.h"

namespace spillway {

IncrReader::IncrReader(FileSystem& files, const std::string& path, std::uint64_t size_max)
    : window_(files, path, size_max) {
  const std::string_view start = window_.view(0, kAnnotationBytesMax);
  header_ = IncrHeader::parse(start, path);
  if (header_) offset_ = annotation_size(start);
}

std::optional<IncrReader::Commit> IncrReader::next() {
  const std::optional<Found> found = find_trailer(offset_);
  if (!found || found->start - offset_ != found->trailer.payload_bytes) return std::nullopt;
  const std::uint64_t bytes = found->trailer.payload_bytes;
  const std::string_view commands = window_.view(offset_, bytes).substr(0, bytes);
  if (hash_bytes(commands, 0) != found->trailer.payload_checksum) return std::nullopt;
  offset_ = found->end;
  finished_ = found->trailer.last;
  return Commit{found->trailer, commands};
}

IncrReader::Tail IncrReader::examine_tail() {
  if (offset_ == size()) return Tail::kNone;
  if (window_.only_zeros_from(offset_)) return Tail::kPadding;
  for (auto found = find_trailer(offset_); found; found = find_trailer(found->end)) {
    if (found->trailer.synced_bytes > offset_) return Tail::kDamaged;
  }
  return tail_is_foreign() ? Tail::kForeign : Tail::kTorn;
}

bool IncrReader::ends_in_trailer() { return trailer_ending_at(size()).has_value(); }

std::pair<std::uint64_t, std::uint64_t> IncrReader::range_not_known_durable() {
  for (std::uint64_t reach = 64 * kKiB;; reach *= 4) {
    const std::uint64_t from = std::max(offset_, surplus(size(), reach));
    std::optional<Found> last;
    for (auto found = find_trailer(from); found; found = find_trailer(found->end)) last = found;
    if (last) return {std::min(last->trailer.synced_bytes, last->start), last->end};
    if (from == offset_) return {offset_, offset_};
  }
}

std::optional<CommitTrailer> IncrReader::trailer_ending_at(std::uint64_t end) {
  auto found = find_trailer(surplus(end, kAnnotationBytesMax));
  while (found && found->end < end) found = find_trailer(found->end);
  return found && found->end == end ? std::optional(found->trailer) : std::nullopt;
}

// Redis appends only to a file without padding, and starts with a SELECT in capitals, which ours
// never is. After our closing commit, any whole command is someone else's.
bool IncrReader::tail_is_foreign() {
  constexpr std::string_view kRedisSelect = "*2\r\n$6\r\nSELECT\r\n";
  if (!finished_ && size() % kIncrPaddingUnit == 0) return false;
  for (std::uint64_t at = offset_; at + kRedisSelect.size() <= size();) {
    const std::string_view bytes = window_.view(at, kRedisSelect.size());
    if (bytes.find(kRedisSelect) != std::string_view::npos) return true;
    at += bytes.size() - kRedisSelect.size() + 1;
  }
  if (!finished_) return false;
  resp::Words words;
  const std::string_view tail = window_.view(offset_, FileWindow::kBytes);
  if (!tail.starts_with('*')) return false;
  try {
    return resp::RequestParser().parse(tail, words) > 0;
  } catch (const ProtocolError&) {
    return false;
  }
}

// Trailers prove themselves, so the commands between them need no parsing.
std::optional<IncrReader::Found> IncrReader::find_trailer(std::uint64_t from) {
  while (from < size()) {
    const std::string_view bytes = window_.view(from, kAnnotationBytesMax);
    const std::size_t mark = bytes.find('#');
    if (mark == std::string_view::npos) {
      from += bytes.size();
      continue;
    }
    from += mark;
    const std::string_view line = window_.view(from, kAnnotationBytesMax);
    if (const auto trailer = CommitTrailer::parse(line, header_->salt, from)) {
      return Found{*trailer, from, from + annotation_size(line)};
    }
    ++from;
  }
  return std::nullopt;
}

}  // namespace spillway
