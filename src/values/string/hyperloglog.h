#pragma once

#include <absl/functional/function_ref.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "values/body.h"
#include "values/string/hll_registers.h"

namespace spillway {

// A string in Redis's HyperLogLog format: a header, and then dense or sparse registers. Any string
// may be opened as one, but the rest is only for one that is `recognised`, or has no value yet.
// What finds the registers corrupt says so, and changes nothing.
class HyperLogLog {
 public:
  static constexpr ValueType kType = ValueType::kString;

  enum class Outcome : std::uint8_t {
    kUnchanged,
    kChanged,
    // Changed, and dense because the sparse form had no room.
    kPromoted,
    kCorrupt,
  };

  // A sparse one does not grow past `sparse_bytes_max`, which includes the header.
  HyperLogLog(Body& body, std::size_t sparse_bytes_max);

  bool recognised() const;
  bool dense() const { return header_.form == Form::kDense; }
  // What follows the header. Nothing, if that is too long to be sound.
  std::string_view payload() const;

  // Creates the value even without elements.
  Outcome add(std::span<const std::string_view> elements);
  // Takes on `registers`, which include its own. It is an edit even if they are the same.
  Outcome assign(const hll::Registers& registers, bool as_dense);
  [[nodiscard]] bool make_dense();

  // An edit if the count in the header is out of date.
  std::optional<std::int64_t> count();
  // Raises each of `registers` to its counterpart here.
  [[nodiscard]] bool merge_into(hll::Registers& registers) const;

 private:
  enum class Form : std::uint8_t { kDense, kSparse };

  struct Header {
    std::array<char, 4> magic = {'H', 'Y', 'L', 'L'};
    Form form = Form::kSparse;
    std::array<char, 3> unused{};
    // Out of date if negative.
    std::int64_t count = 0;
  };

  using Observe = absl::FunctionRef<hll::Observation(std::size_t)>;

  // Both take `observe(0)` and so on, up to `end`. Those of value 0 are passed over.
  Outcome raise_sparse(std::size_t end, Observe observe);
  Outcome raise_dense(std::size_t first, std::size_t end, Observe observe);
  void store_dense(const hll::Registers& registers);
  void outdate_count();
  // Stores the header, and returns where the payload is.
  char* write(std::size_t payload_bytes);

  Body* body_;
  std::size_t sparse_bytes_max_;
  Header header_;
};

}  // namespace spillway
