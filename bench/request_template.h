#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bench/key_chooser.h"
#include "bench/random.h"
#include "bench/values.h"
#include "spillway/byte_buffer.h"

namespace spillway::bench {

// A command encoded once, with gaps of a fixed width that each request fills in:
//   {id}      the number of a newly chosen key     {key}    short for key:{id}
//   {field}   the number of a field or member      {value}  the value of the last key chosen
//   {number}  a random integer                     {{       a brace
//   {index}   a random integer below `fields`, with as many digits as the highest
class RequestTemplate {
 public:
  // Throws std::invalid_argument. `values` must outlive the template.
  RequestTemplate(std::span<const std::string> words, const Values& values, std::uint64_t fields);

  // Returns the number of the last key in the request, or 0 if it has none.
  std::uint64_t append_to(ByteBuffer& out, KeyChooser& keys, Random& random) const;

 private:
  enum class Filling : std::uint8_t { kId, kField, kIndex, kNumber, kValue };
  struct Gap {
    Filling filling;
    std::size_t offset;
  };

  std::string expand(std::string_view word, std::vector<Gap>& gaps) const;

  const Values* values_;
  std::uint64_t fields_;
  std::size_t index_digits_ = 1;
  std::uint64_t index_min_ = 0;
  std::string encoded_;
  std::vector<Gap> gaps_;
};

}  // namespace spillway::bench
