#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

namespace spillway::streams {

struct Id {
  static constexpr std::uint64_t kPartMax = std::numeric_limits<std::uint64_t>::max();

  std::uint64_t ms = 0;
  std::uint64_t sequence = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the compiler's own comparison with 0 for one.
  friend constexpr auto operator<=>(const Id&, const Id&) = default;

  std::optional<Id> successor() const {
    if (sequence < kPartMax) return Id{ms, sequence + 1};
    if (ms < kPartMax) return Id{ms + 1, 0};
    return std::nullopt;
  }
  std::optional<Id> predecessor() const {
    if (sequence > 0) return Id{ms, sequence - 1};
    if (ms > 0) return Id{ms - 1, kPartMax};
    return std::nullopt;
  }
};

constexpr Id kZeroId;
constexpr Id kMaxId = {Id::kPartMax, Id::kPartMax};

// Takes "ms-sequence", or "ms" alone, as leniently as Redis does.
std::optional<Id> parse_id(std::string_view text, std::uint64_t missing_sequence = 0);

// An ID's text, with no allocation. A view of it lives as long as this object.
class IdText {
 public:
  explicit IdText(Id id);

  operator std::string_view() const { return {text_.data(), size_}; }

 private:
  static constexpr std::size_t kPartDigitsMax = 20;

  std::array<char, 2 * kPartDigitsMax + 1> text_;
  std::size_t size_;
};

}  // namespace spillway::streams
