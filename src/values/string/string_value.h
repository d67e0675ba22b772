#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "spillway/byte_buffer.h"
#include "values/body.h"

namespace spillway {

// A string in either of its forms. A plain one, which may be of any size, is its head's bytes.
// A chunked one is a tree of chunks by their index, so that work on a few bytes touches one page;
// a chunk that is missing reads as zeros.
class String {
 public:
  static constexpr ValueType kType = ValueType::kString;

  // Stored. Eight chunks and their keys fill a page of 8 KiB.
  static constexpr std::size_t kChunkBytes = 1008;
  // Beyond these, a string that is edited in place or assigned whole is chunked.
  static constexpr std::size_t kEditedPlainBytesMax = 33 * kChunkBytes;
  static constexpr std::size_t kAssignedPlainBytesMax = kMiB;

  // What a scan does where chunks are missing.
  enum class Holes : std::uint8_t { kSkip, kZeros };

  explicit String(Body& body) : body_(&body) {}

  bool chunked() const { return body_->head().chunked; }
  std::size_t size() const { return chunked() ? chunked_size() : body_->head().bytes.size(); }

  // Both read zeros past the end. The view is of the head if that can be, or else of `scratch`.
  void read(std::size_t offset, std::span<char> out) const;
  std::string_view view(std::size_t offset, std::size_t count, std::string& scratch) const;

  // Both pass a range within the string, piece by piece. A scan ends early if `take` returns false.
  void visit(std::size_t offset, std::size_t count,
             absl::FunctionRef<void(std::string_view piece)> take) const;
  void scan(std::size_t offset, std::size_t count, Holes holes,
            absl::FunctionRef<bool(std::size_t offset, std::string_view piece)> take) const;
  // Reads the pages of a range, so that a later edit finds them in memory.
  void fetch(std::size_t offset, std::size_t count) const;

  // An edit in place, even if nothing differs. A gap before `offset` is filled with zeros.
  void write(std::size_t offset, std::string_view bytes);
  // Pads a string that is shorter than `new_size` with zeros.
  void extend_to(std::size_t new_size) {
    if (new_size > size()) write(new_size, {});
  }

  // To build a string: `create` gives a body without a value `new_size` zeros, in the form of an
  // assigned string, and `fill` replaces some of them.
  void create(std::size_t new_size);
  void fill(std::size_t offset, std::string_view bytes);

 private:
  std::size_t chunked_size() const;
  void split_into_chunks();
  void write_chunks(std::size_t offset, std::string_view bytes);

  Body* body_;
};

}  // namespace spillway
