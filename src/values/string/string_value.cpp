#include "values/string/string_value.h"

#include <algorithm>

#include "values/chunked_bytes.h"
#include "values/tree.h"

namespace spillway {
namespace {

constexpr std::size_t kChunkBytes = String::kChunkBytes;
constexpr PageSizes kChunkPages = {.leaf_bytes = 8 * kKiB - PageSizes::kOverhead};
static_assert(kChunkBytes == ChunkedBytes::kChunkBytesMax);

struct Meta {
  std::uint64_t size;
};

ChunkedBytes chunks_of(Body& body) { return {Tree(body, kChunkPages), {}}; }

}  // namespace

void String::read(std::size_t offset, std::span<char> out) const {
  std::ranges::fill(out, '\0');
  const std::size_t total = size();
  if (offset >= total) return;
  scan(offset, std::min(out.size(), total - offset), Holes::kSkip,
       [&](std::size_t start, std::string_view piece) {
         piece.copy(out.data() + (start - offset), piece.size());
         return true;
       });
}

std::string_view String::view(std::size_t offset, std::size_t count, std::string& scratch) const {
  if (!chunked() && offset + count <= size()) return body_->head().bytes.substr(offset, count);
  scratch.resize(count);
  read(offset, scratch);
  return scratch;
}

void String::visit(std::size_t offset, std::size_t count,
                   absl::FunctionRef<void(std::string_view)> take) const {
  scan(offset, count, Holes::kZeros, [&](std::size_t, std::string_view piece) {
    take(piece);
    return true;
  });
}

void String::scan(std::size_t offset, std::size_t count, Holes holes,
                  absl::FunctionRef<bool(std::size_t, std::string_view)> take) const {
  if (count == 0) return;
  if (!chunked()) {
    take(offset, body_->head().bytes.substr(offset, count));
    return;
  }

  const ChunkedBytes chunks = chunks_of(*body_);
  holes == Holes::kSkip ? chunks.scan_stored(offset, count, take)
                        : chunks.scan(offset, count, take);
}

void String::fetch(std::size_t offset, std::size_t count) const {
  if (!chunked()) return;
  scan(offset, count, Holes::kSkip, [](std::size_t, std::string_view) { return true; });
}

void String::write(std::size_t offset, std::string_view bytes) {
  const std::size_t old_size = size();
  const std::size_t new_size = std::max(old_size, offset + bytes.size());
  if (!chunked() && new_size <= kEditedPlainBytesMax) {
    char* const value = body_->resize_head(new_size);
    if (offset > old_size) std::fill(value + old_size, value + offset, '\0');
    bytes.copy(value + offset, bytes.size());
    if (!body_->head().spliced) body_->set_string_form(/*spliced=*/true, /*chunked=*/false);
    return;
  }

  if (!chunked()) split_into_chunks();
  if (offset % kChunkBytes + bytes.size() > kChunkBytes) fetch(offset, bytes.size());
  write_chunks(offset, bytes);
  Tree(*body_).set_meta(Meta{new_size});
}

void String::create(std::size_t new_size) {
  if (new_size <= kAssignedPlainBytesMax) {
    std::fill_n(body_->resize_head(new_size), new_size, '\0');
    return;
  }
  body_->set_string_form(/*spliced=*/false, /*chunked=*/true);
  Tree(*body_).set_meta(Meta{new_size});
}

void String::fill(std::size_t offset, std::string_view bytes) {
  if (chunked()) return write_chunks(offset, bytes);
  bytes.copy(body_->resize_head(size()) + offset, bytes.size());
}

std::size_t String::chunked_size() const { return Tree(*body_).meta<Meta>().size; }

void String::split_into_chunks() {
  const std::string bytes(body_->head().bytes);
  body_->resize_head(0);
  body_->set_string_form(/*spliced=*/true, /*chunked=*/true);
  Tree(*body_).set_meta(Meta{bytes.size()});
  write_chunks(0, bytes);
}

void String::write_chunks(std::size_t offset, std::string_view bytes) {
  chunks_of(*body_).write(offset, bytes);
}

}  // namespace spillway
