#include "commands/activity/redaction.h"

#include <algorithm>
#include <cstddef>
#include <span>

#include "commands/command_table.h"
#include "config/setting_table.h"

namespace spillway {
namespace {

using Words = std::span<std::string_view>;

void hide(Words words, std::size_t first, std::size_t count = std::dynamic_extent) {
  words = words.subspan(std::min(first, words.size()));
  std::ranges::fill(words.first(std::min(count, words.size())), "(redacted)");
}

struct Option {
  std::string_view name;
  std::size_t values = 0;
  bool secret = false;
};

// For a request that has integers from `first` up to `options_start`, and then options.
void hide_options(Words words, std::size_t first, std::size_t options_start,
                  std::span<const Option> options) {
  std::size_t next = first;
  while (next < std::min(options_start, words.size()) && parse_integer(words[next])) ++next;
  while (next < words.size()) {
    const auto option = std::ranges::find_if(
        options, [&](const Option& each) { return equals_ignoring_case(words[next], each.name); });
    if (option == options.end()) return hide(words, next);
    if (option->secret) hide(words, next + 1, option->values);
    next += 1 + std::min(option->values, words.size());
  }
}

void hide_settings(Words words) {
  for (std::size_t name = 2; name < words.size(); name += 2) {
    const Setting* const setting = find_setting(words[name]);
    if (setting == nullptr) return hide(words, name);
    if (setting->is_secret()) hide(words, name + 1, 1);
  }
}

void hide_secrets(std::string_view command, Words words) {
  constexpr Option kHelloOptions[] = {{"auth", 2, true}, {"setname", 1}};
  constexpr Option kMigrateOptions[] = {
      {"auth", 1, true}, {"auth2", 2, true}, {"copy"}, {"replace"}, {"keys", std::dynamic_extent}};
  if (command == "auth") {
    hide(words, 1);
  } else if (command == "hello") {
    hide_options(words, 1, 2, kHelloOptions);
  } else if (command == "migrate") {
    hide_options(words, 4, 6, kMigrateOptions);
  } else if (command == "config|set") {
    hide_settings(words);
  } else if (command == "acl|setuser" || command == "acl|getuser" || command == "acl|deluser") {
    hide(words, 2);
  }
}

// Where the request starts that a command asks about. 0 for other commands.
std::size_t start_of_subject(std::string_view command) {
  if (command == "acl|dryrun") return 3;
  return command.starts_with("command|getkeys") ? 2 : 0;
}

}  // namespace

std::vector<std::string_view> without_secrets(const CommandSpec& spec, const Arguments& args) {
  std::vector<std::string_view> shown(args.words().begin(), args.words().end());
  Words words = shown;
  std::string_view command = spec.name;
  for (std::size_t start = 0; (start = start_of_subject(command)) > 0 && start < words.size();) {
    words = words.subspan(start);
    const Command* const subject = identify_command(Arguments(words));
    command = subject != nullptr ? subject->spec->name : "";
  }
  hide_secrets(command, words);
  return shown;
}

}  // namespace spillway
