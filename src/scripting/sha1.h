#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace spillway {

// A SHA-1 digest as 40 hexadecimal digits in lower case.
class Sha1 {
 public:
  static constexpr std::size_t kDigits = 40;

  static Sha1 of(std::string_view bytes);
  // Takes either letter case. Nothing if the length is wrong.
  static std::optional<Sha1> from_text(std::string_view text);

  std::string_view text() const { return {digits_.data(), kDigits}; }

 private:
  Sha1() = default;

  std::array<char, kDigits> digits_;
};

}  // namespace spillway
