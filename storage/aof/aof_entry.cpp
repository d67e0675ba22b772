#include "storage/aof/aof_entry.h"

#include <cstddef>

namespace spillway {
namespace {

using Kind = AofEntry::Kind;

constexpr std::size_t kDigitsMax = 18;
constexpr std::size_t kAnnotationLineBytesMax = 64 * 1024;

// Each step moves on and returns true, or leaves why it cannot in `failure`.
class Scanner {
 public:
  explicit Scanner(std::string_view input) : input_(input) {}

  bool header(char marker, std::uint64_t& number, const char* fault) {
    if (!expect(marker, fault)) return false;
    const std::size_t first = at;
    for (number = 0; at < input_.size() && at - first < kDigitsMax; ++at) {
      const auto digit = static_cast<unsigned char>(input_[at] - '0');
      if (digit > 9) break;
      number = 10 * number + digit;
    }
    if (at == first && at < input_.size()) return fail(Kind::kMalformed, at, "a length is missing");
    // Replay would refuse it.
    if (at - first > 1 && input_[first] == '0') {
      return fail(Kind::kMalformed, first, "a length starts with a zero");
    }
    return line_end("a length is malformed");
  }

  bool value(std::uint64_t bytes, std::vector<std::string_view>& words) {
    if (input_.size() - at < bytes) return fail(Kind::kUnfinished, at + bytes + 2);
    words.emplace_back(input_.data() + at, bytes);
    at += bytes;
    return line_end("a value does not end where its length says");
  }

  std::size_t at = 0;
  AofEntry failure;

 private:
  bool line_end(const char* fault) { return expect('\r', fault) && expect('\n', fault); }

  bool expect(char wanted, const char* fault) {
    if (at == input_.size()) return fail(Kind::kUnfinished, at + 1);
    if (input_[at] != wanted) return fail(Kind::kMalformed, at, fault);
    ++at;
    return true;
  }

  bool fail(Kind kind, std::uint64_t bytes, const char* fault = nullptr) {
    failure = {kind, bytes, fault};
    return false;
  }

  const std::string_view input_;
};

AofEntry parse_annotation(std::string_view input) {
  const std::size_t end = input.substr(0, kAnnotationLineBytesMax).find('\n');
  if (end != std::string_view::npos) return {Kind::kAnnotation, end + 1};
  if (input.size() < kAnnotationLineBytesMax) return {Kind::kUnfinished, input.size() + 1};
  return {Kind::kMalformed, 0, "an annotation has no end"};
}

}  // namespace

AofEntry AofEntry::parse(std::string_view input, std::vector<std::string_view>& words) {
  if (input.starts_with('#')) return parse_annotation(input);
  words.clear();
  Scanner scanner(input);
  std::uint64_t count = 0;
  if (!scanner.header('*', count, "a command does not start with '*'")) return scanner.failure;
  if (count == 0) return {Kind::kMalformed, 0, "a command has no words"};
  for (std::uint64_t bytes = 0; count > 0; --count) {
    if (!scanner.header('$', bytes, "a value does not start with '$'") ||
        !scanner.value(bytes, words)) {
      return scanner.failure;
    }
  }
  return {Kind::kCommand, scanner.at};
}

}  // namespace spillway
