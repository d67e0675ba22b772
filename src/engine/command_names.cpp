#include "engine/command_names.h"

#include "commands/command_table.h"
#include "config/setting.h"

namespace spillway {

CommandNames::CommandNames(const Settings& settings) {
  const auto command_called = [this](std::string_view name) {
    const std::optional<std::string_view> meant = true_name(name);
    return meant && meant->find('|') == std::string_view::npos ? command_named(*meant) : nullptr;
  };
  for (const ConfigLine& line : settings.renamed_commands) {
    const auto refuse = [&](const char* cause) { throw SettingError(line.place + ": " + cause); };
    if (line.words.size() != 2) refuse("wrong number of arguments");
    const Command* const command = command_called(line.words[0]);
    if (command == nullptr) refuse("No such command in rename-command");
    changes_[to_lower(line.words[0])].reset();
    if (line.words[1].empty()) continue;
    if (command_called(line.words[1]) != nullptr) refuse("Target command name already exists");
    changes_[to_lower(line.words[1])] = command->spec->name;
  }
}

std::optional<std::string_view> CommandNames::true_name(std::string_view name) const {
  if (!changed()) return name;
  const auto found = changes_.find(to_lower(name));
  return found != changes_.end() ? found->second : name;
}

}  // namespace spillway
