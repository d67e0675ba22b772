#include "scripting/shebang.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <vector>

#include "spillway/error.h"
#include "spillway/text.h"

namespace spillway {
namespace {

constexpr std::string_view kShebang = "#!";

ScriptFlag read_flags(const std::string& list) {
  ScriptFlag flags = ScriptFlag::kNone;
  if (list.empty()) return flags;
  for (const absl::string_view piece : absl::StrSplit(list, ',')) {
    const std::string name(piece);
    const std::optional<ScriptFlag> flag = script_flag_named(name);
    if (!flag) throw CommandError("ERR Unexpected flag in script shebang: " + name);
    flags = flags | *flag;
  }
  return flags;
}

}  // namespace

std::optional<ScriptFlag> script_flag_named(std::string_view name) {
  const auto* const found = std::ranges::find(kScriptFlags, name, &NamedScriptFlag::name);
  if (found == std::end(kScriptFlags)) return std::nullopt;
  return found->flag;
}

bool is_valid_name(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, [](char c) {
    return c == '_' || absl::ascii_isalnum(static_cast<unsigned char>(c));
  });
}

ScriptHeader read_script_header(std::string_view source) {
  if (!source.starts_with(kShebang)) return {.code = source};
  const std::size_t end = source.find('\n');
  if (end == std::string_view::npos) throw CommandError("ERR Invalid script shebang");
  const std::optional<std::vector<std::string>> words = split_words(source.substr(0, end));
  if (!words) throw CommandError("ERR Invalid engine in script shebang");
  if (words->front() != "#!lua") {
    throw CommandError("ERR Unexpected engine in script shebang: " + words->front());
  }
  ScriptFlag flags = ScriptFlag::kNone;
  for (const std::string& word : std::span(*words).subspan(1)) {
    constexpr std::string_view kOption = "flags=";
    if (!word.starts_with(kOption)) throw CommandError("ERR Unknown lua shebang option: " + word);
    flags = flags | read_flags(word.substr(kOption.size()));
  }
  return {flags, source.substr(end)};
}

LibraryHeader read_library_header(std::string_view source) {
  if (!source.starts_with(kShebang)) throw CommandError("ERR Missing library metadata");
  const std::size_t end = source.find('\n');
  const std::optional<std::vector<std::string>> words = split_words(source.substr(0, end));
  if (end == std::string_view::npos || !words) throw CommandError("ERR Invalid library metadata");
  std::optional<std::string> name;
  for (const std::string& word : std::span(*words).subspan(1)) {
    constexpr std::string_view kOption = "name=";
    if (!to_lower(word).starts_with(kOption)) {
      throw CommandError("ERR Invalid metadata value given: " + word);
    }
    if (name)
      throw CommandError("ERR Invalid metadata value, name argument was given multiple times");
    name = word.substr(kOption.size());
  }
  if (!name) throw CommandError("ERR Library name was not given");
  if (!is_valid_name(*name)) throw CommandError(kInvalidName);
  const std::string engine = words->front().substr(kShebang.size());
  if (!equals_ignoring_case(engine, "lua")) {
    throw CommandError(fmt::format("ERR Engine '{}' not found", engine));
  }
  return {*name, source.substr(end)};
}

}  // namespace spillway
