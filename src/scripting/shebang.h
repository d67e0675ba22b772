#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "spillway/flag_set.h"

// The first line of a script or a library, and what it declares.
namespace spillway {

enum class ScriptFlag : std::uint8_t {
  kNone = 0,
  kNoWrites = 1U << 0,
  kAllowOom = 1U << 1,
  kAllowStale = 1U << 2,
  kNoCluster = 1U << 3,
  kAllowCrossSlotKeys = 1U << 4,
  // A script without a shebang, which is judged by the commands that it calls.
  kUndeclared = 1U << 5,
};
template <>
inline constexpr bool kIsFlagSet<ScriptFlag> = true;

struct NamedScriptFlag {
  std::string_view name;
  ScriptFlag flag;
};

constexpr NamedScriptFlag kScriptFlags[] = {
    {"no-writes", ScriptFlag::kNoWrites},
    {"allow-oom", ScriptFlag::kAllowOom},
    {"allow-stale", ScriptFlag::kAllowStale},
    {"no-cluster", ScriptFlag::kNoCluster},
    {"allow-cross-slot-keys", ScriptFlag::kAllowCrossSlotKeys}};

std::optional<ScriptFlag> script_flag_named(std::string_view name);

// For libraries and functions.
bool is_valid_name(std::string_view name);
constexpr const char* kInvalidName =
    "ERR Library names can only contain letters, numbers, or underscores(_) and must be at least "
    "one character long";

// `code` is the rest of the source. It starts with the line break, so that lines keep their
// numbers.
struct ScriptHeader {
  ScriptFlag flags = ScriptFlag::kUndeclared;
  std::string_view code;
};
struct LibraryHeader {
  std::string name;
  std::string_view code;
};

// These throw CommandError.
ScriptHeader read_script_header(std::string_view source);
LibraryHeader read_library_header(std::string_view source);

}  // namespace spillway
