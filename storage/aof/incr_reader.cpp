#include "storage/aof/incr_reader.h"

#include <algorithm>

#include "spillway/hash.h"
#include "spillway/resp/request_parser.h"

namespace spillway {
namespace {

constexpr std::uint64_t kWindowBytes = 2 * kMiB;

}  // namespace

IncrReader::IncrReader(FileSystem& files, const std::string& path)
    : file_(files.open(path, OpenMode::kRead)), size_(file_->size()) {
  char line[kAnnotationBytesMax];
  const std::string_view start(line, file_->read(0, line));
  header_ = IncrHeader::parse(start, path);
  if (header_) offset_ = annotation_size(start);
}

std::optional<IncrReader::Commit> IncrReader::next() {
  const std::optional<Found> found = find_trailer(offset_);
  if (!found || found->start - offset_ != found->trailer.payload_bytes) return std::nullopt;
  const std::uint64_t bytes = found->trailer.payload_bytes;
  const std::string_view commands = view(offset_, bytes).substr(0, bytes);
  if (hash_bytes(commands, 0) != found->trailer.payload_checksum) return std::nullopt;
  offset_ = found->end;
  finished_ = found->trailer.last;
  return Commit{found->trailer, commands};
}

IncrReader::Tail IncrReader::examine_tail() {
  if (offset_ == size_) return Tail::kNone;
  if (tail_is_padding()) return Tail::kPadding;
  for (auto found = find_trailer(offset_); found; found = find_trailer(found->end)) {
    if (found->trailer.synced_bytes > offset_) return Tail::kDamaged;
  }
  return tail_is_foreign() ? Tail::kForeign : Tail::kTorn;
}

bool IncrReader::tail_is_padding() {
  for (std::uint64_t at = offset_; at < size_;) {
    const std::string_view bytes = view(at, 1);
    if (bytes.find_first_not_of('\0') != std::string_view::npos) return false;
    at += bytes.size();
  }
  return true;
}

// Redis appends only to a file without padding, and starts with a SELECT in capitals, which ours
// never is. After our closing commit, any whole command is someone else's.
bool IncrReader::tail_is_foreign() {
  constexpr std::string_view kRedisSelect = "*2\r\n$6\r\nSELECT\r\n";
  if (!finished_ && size_ % kIncrPaddingUnit == 0) return false;
  for (std::uint64_t at = offset_; at + kRedisSelect.size() <= size_;) {
    const std::string_view bytes = view(at, kRedisSelect.size());
    if (bytes.find(kRedisSelect) != std::string_view::npos) return true;
    at += bytes.size() - kRedisSelect.size() + 1;
  }
  if (!finished_) return false;
  resp::Words words;
  const std::string_view tail = view(offset_, kWindowBytes);
  if (!tail.starts_with('*')) return false;
  try {
    return resp::RequestParser().parse(tail, words) > 0;
  } catch (const ProtocolError&) {
    return false;
  }
}

// Trailers prove themselves, so the commands between them need no parsing.
std::optional<IncrReader::Found> IncrReader::find_trailer(std::uint64_t from) {
  while (from < size_) {
    const std::string_view bytes = view(from, kAnnotationBytesMax);
    const std::size_t mark = bytes.find('#');
    if (mark == std::string_view::npos) {
      from += bytes.size();
      continue;
    }
    from += mark;
    const std::string_view line = view(from, kAnnotationBytesMax);
    if (const auto trailer = CommitTrailer::parse(line, header_->salt, from)) {
      return Found{*trailer, from, from + annotation_size(line)};
    }
    ++from;
  }
  return std::nullopt;
}

std::string_view IncrReader::view(std::uint64_t start, std::uint64_t bytes) {
  const std::uint64_t end = std::min(start + bytes, size_);
  if (start < window_start_ || end > window_start_ + window_.size()) {
    const std::uint64_t wanted = std::min(std::max(bytes, kWindowBytes), size_ - start);
    window_.clear();
    window_.extend(file_->read(start, window_.room(wanted).first(wanted)));
    window_start_ = start;
    if (window_.size() != wanted) throw StorageError("an incr file shrank while it was read");
  }
  return window_.view().substr(start - window_start_);
}

}  // namespace spillway
