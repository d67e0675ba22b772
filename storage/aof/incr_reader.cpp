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
  bool ours = false;
  for (auto found = find_trailer(offset_); found; found = find_trailer(found->end)) {
    if (found->trailer.synced_bytes > offset_) return Tail::kDamaged;
    ours = true;
  }
  return (finished_ || !ours) && tail_is_foreign() ? Tail::kForeign : Tail::kTorn;
}

// Redis appends only to a file without padding. After our closing commit, any whole command is its
// work. Otherwise a cut-off commit of ours looks much the same, except that it breaks off.
bool IncrReader::tail_is_foreign() {
  if (!finished_) return size_ % kIncrPaddingUnit != 0 && view(size_ - 1, 1).starts_with('\n');
  resp::Words words;
  const std::string_view tail = view(offset_, kWindowBytes);
  if (!tail.starts_with('*') && !tail.starts_with('#')) return false;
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
