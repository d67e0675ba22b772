#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "commands/arguments.h"
#include "commands/errors.h"
#include "commands/numbers.h"
#include "spillway/error.h"

namespace spillway {

// One of several options that exclude each other.
template <typename Kind>
struct Alternative {
  std::string_view keyword;
  Kind kind;
  bool takes_value = false;
};

// Which alternative a request chose, if any. Its value is left as text, because Redis looks at it
// only once the whole request has proved well-formed.
template <typename Kind>
struct Choice {
  std::optional<Kind> kind;
  std::string_view value;
};

// Whether an option may be given again. The last value then counts.
enum class Repeats : std::uint8_t { kAllowed, kRefused };

// A position among a request's options. Each matcher takes the option there if it can, and says
// whether it did. It cannot if values are missing, or if the option conflicts with an earlier one.
class OptionParser {
 public:
  OptionParser(const Arguments& args, std::size_t first, Repeats repeats)
      : args_(args), next_(first), repeats_(repeats) {}

  bool done() const { return next_ >= args_.size(); }
  std::string_view peek() const { return args_.bytes(next_); }

  // Takes only the keyword. The caller goes on to `take` each of its values.
  bool keyword(std::string_view name, std::size_t values = 0) {
    if (next_ + values >= args_.size() || !args_.is(next_, name)) return false;
    ++next_;
    return true;
  }
  std::string_view take() { return args_.bytes(next_++); }

  bool flag(std::string_view name, bool& given) {
    if (!admits(given) || !keyword(name)) return false;
    given = true;
    return true;
  }

  bool text(std::string_view name, std::optional<std::string_view>& value) {
    if (!admits(value.has_value()) || !keyword(name, 1)) return false;
    value = take();
    return true;
  }

  // A value that is no integer, or is out of `range`, throws as `to_integer` does.
  bool integer(std::string_view name, std::optional<std::int64_t>& value, IntegerRange range = {},
               const char* error = nullptr) {
    if (!admits(value.has_value()) || !keyword(name, 1)) return false;
    value = to_integer(take(), range, error);
    return true;
  }

  // Several calls may share one `chosen`, which makes all their alternatives exclusive.
  template <typename Kind, std::size_t kCount>
  bool choice(const Alternative<Kind> (&alternatives)[kCount], Choice<Kind>& chosen) {
    for (const auto& [name, kind, takes_value] : alternatives) {
      const bool open = !chosen.kind || (chosen.kind == kind && repeats_ == Repeats::kAllowed);
      if (open && keyword(name, takes_value ? 1 : 0)) {
        chosen = {kind, takes_value ? take() : std::string_view()};
        return true;
      }
    }
    return false;
  }

 private:
  bool admits(bool given) const { return !given || repeats_ == Repeats::kAllowed; }

  Arguments args_;
  std::size_t next_;
  Repeats repeats_;
};

// Calls `match(parser)` for each option from argument `first` on. One that it does not take is a
// syntax error.
template <Repeats kRepeats = Repeats::kAllowed, typename Match>
void parse_options(const Arguments& args, std::size_t first, Match match) {
  for (OptionParser parser(args, first, kRepeats); !parser.done();) {
    if (!match(parser)) throw CommandError(errors::kSyntax);
  }
}

}  // namespace spillway
