#pragma once

#include <absl/strings/str_split.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// A rule is one word of ACL SETUSER, of a `user` line or of the ACL file.
namespace spillway {

// The message is the cause alone, and never holds a part of the rule.
class RuleError : public std::runtime_error {
 public:
  static constexpr const char* kSyntax = "Syntax error";
  static constexpr const char* kUnmatched = "Unmatched parenthesis";

  explicit RuleError(const char* cause, std::string refused_rule = "")
      : std::runtime_error(cause), rule(std::move(refused_rule)) {}

  // It may be a password.
  std::string rule;
};

// Names and patterns are saved between blanks, without quotes.
inline bool is_one_word(std::string_view text) {
  using namespace std::string_view_literals;
  return text.find_first_of(" \t\n\v\f\r\0"sv) == std::string_view::npos;
}

inline std::vector<std::string_view> split_at_blanks(std::string_view text) {
  std::vector<std::string_view> words;
  const absl::string_view whole(text.data(), text.size());
  for (const auto word : absl::StrSplit(whole, absl::ByAnyChar(" \t"), absl::SkipEmpty())) {
    words.emplace_back(word.data(), word.size());
  }
  return words;
}

}  // namespace spillway
