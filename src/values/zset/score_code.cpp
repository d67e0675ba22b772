#include "values/zset/score_code.h"

#include <cmath>

namespace spillway::score_code {

TreeKey encode(double score) {
  const bool negative = score < 0;
  const double magnitude = std::abs(score);
  const auto bits = std::bit_cast<std::uint64_t>(magnitude);
  TreeKey code;
  const auto put_class = [&](std::size_t number) {
    code.byte(static_cast<char>(negative ? kZeroTag - number : kZeroTag + number));
  };
  const auto put = [&](std::uint64_t number, std::size_t width) {
    code.fixed(negative ? ~number : number, width);
  };

  if (magnitude == 0) {
    put_class(0);
  } else if (magnitude < 1 || magnitude >= 0x1p53) {
    put_class(magnitude < 1 ? kBelowOne : kHuge);
    put(bits, sizeof bits);
  } else {
    const auto whole = static_cast<std::uint64_t>(magnitude);
    const bool has_fraction = static_cast<double>(whole) != magnitude;
    const std::size_t whole_bytes = (std::bit_width(2 * whole) + 7) / 8;
    put_class(kBelowOne + whole_bytes);
    put(2 * whole + (has_fraction ? 1 : 0), whole_bytes);
    if (has_fraction) put(bits, fraction_bytes(whole));
  }
  return code;
}

}  // namespace spillway::score_code
