// COMMAND, which describes the command table.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "commands/command_context.h"
#include "commands/command_table.h"
#include "commands/families.h"
#include "commands/filters/module_commands.h"
#include "commands/help.h"
#include "commands/option_parser.h"
#include "commands/server/command_description.h"
#include "spillway/glob.h"

namespace spillway {
namespace {

// Those that follow the subcommand, with null for an unknown one. No names stand for all.
std::vector<const Command*> named_commands(const Arguments& args) {
  std::vector<const Command*> commands;
  if (args.size() > 2) {
    for (const std::string_view name : args.words().subspan(2)) {
      commands.push_back(command_named(name));
    }
  } else {
    for (const Command& command : top_level_commands()) commands.push_back(&command);
  }
  return commands;
}

void info(CommandContext& ctx) {
  const std::vector<const Command*> commands = named_commands(ctx.args());
  ctx.reply().array(commands.size());
  for (const Command* command : commands) {
    command != nullptr ? write_command_info(ctx.reply(), *command) : ctx.reply().null();
  }
}

void docs(CommandContext& ctx) {
  std::vector<const Command*> commands = named_commands(ctx.args());
  std::erase(commands, nullptr);
  ctx.reply().map(commands.size());
  for (const Command* command : commands) write_command_docs(ctx.reply(), *command);
}

void count(CommandContext& ctx) { ctx.reply().count(top_level_commands().size()); }

enum class Filter : std::uint8_t { kModule, kCategory, kPattern };

constexpr Alternative<Filter> kFilters[] = {{"module", Filter::kModule, true},
                                            {"aclcat", Filter::kCategory, true},
                                            {"pattern", Filter::kPattern, true}};

bool passes(const CommandSpec& spec, const Choice<Filter>& filter) {
  if (filter.kind == Filter::kCategory) {
    return has_any(spec.categories(), acl_category_named(filter.value));
  }
  if (filter.kind == Filter::kPattern) return glob_matches(filter.value, spec.name, true);
  return filter.kind != Filter::kModule ||
         (spec.has(Flag::kModule) && equals_ignoring_case(filter.value, kBloomModuleName));
}

void list(CommandContext& ctx) {
  Choice<Filter> filter;
  parse_options<Repeats::kRefused>(ctx.args(), 2, [&](OptionParser& option) {
    return option.keyword("filterby") && option.choice(kFilters, filter);
  });
  std::vector<std::string_view> names;
  for (const CommandSpec* spec : all_commands()) {
    if (passes(*spec, filter)) names.push_back(spec->name);
  }
  ctx.reply().array(names.size());
  for (const std::string_view name : names) ctx.reply().bulk(name);
}

struct KeyUse {
  std::string_view name;
  Access access;
};

// Of the request that follows the subcommand.
std::vector<KeyUse> keys_of_request(const Arguments& args) {
  const Arguments request(args.words().subspan(2));
  const Command* const command = identify_command(request);
  if (command == nullptr) throw CommandError("ERR Invalid command specified");
  const CommandSpec& spec = *command->spec;
  if (std::ranges::all_of(spec.key_specs(), &KeySpec::not_key)) {
    throw CommandError("ERR The command has no key arguments");
  }
  if (!spec.accepts(request.size())) {
    throw CommandError("ERR Invalid number of arguments specified for command");
  }

  std::vector<KeyUse> uses;
  for (const KeySpec& keys : spec.key_specs()) {
    // A wrong count of keys makes the whole request meaningless.
    if (keys.counted && keys.range(request).first == 0) {
      uses.clear();
      break;
    }
    const Access access = keys.actual_access != nullptr ? keys.actual_access(request) : keys.access;
    const auto add = [&](std::size_t index) { uses.push_back({request.bytes(index), access}); };
    keys.for_each(request, add);
  }
  if (uses.empty() && !spec.has(Flag::kNoMandatoryKeys)) {
    throw CommandError("ERR Invalid arguments specified for command");
  }
  return uses;
}

void getkeys(CommandContext& ctx) {
  const std::vector<KeyUse> uses = keys_of_request(ctx.args());
  ctx.reply().array(uses.size());
  for (const KeyUse& use : uses) ctx.reply().bulk(use.name);
}

void getkeysandflags(CommandContext& ctx) {
  const std::vector<KeyUse> uses = keys_of_request(ctx.args());
  ctx.reply().array(uses.size());
  for (const KeyUse& use : uses) {
    ctx.reply().array(2);
    ctx.reply().bulk(use.name);
    write_key_flags(ctx.reply(), use.access);
  }
}

constexpr CommandSpec kCommands[] = {
    {.name = "command",
     .arity = -1,
     .flags = Flag::kLoading | Flag::kStale,
     .acl = Acl::kConnection,
     .tips = tips::kOrderVaries,
     .handler = info,
     .since = "2.8.13",
     .summary = "Describes every command."},
    {.name = "command|count",
     .arity = 2,
     .flags = Flag::kLoading | Flag::kStale,
     .acl = Acl::kConnection,
     .handler = count,
     .since = "2.8.13",
     .summary = "Counts the commands, leaving out subcommands."},
    {.name = "command|list",
     .arity = -2,
     .flags = Flag::kLoading | Flag::kStale,
     .acl = Acl::kConnection,
     .tips = tips::kOrderVaries,
     .handler = list,
     .since = "7.0.0",
     .summary = "Names the commands and subcommands.",
     .usage = "[FILTERBY <MODULE <name> | ACLCAT <category> | PATTERN <pattern>>]"},
    {.name = "command|info",
     .arity = -2,
     .flags = Flag::kLoading | Flag::kStale,
     .acl = Acl::kConnection,
     .tips = tips::kOrderVaries,
     .handler = info,
     .since = "2.8.13",
     .summary = "Gives the arity, flags and key positions of the named commands, or of all.",
     .usage = "[<name> ...]"},
    {.name = "command|docs",
     .arity = -2,
     .flags = Flag::kLoading | Flag::kStale,
     .acl = Acl::kConnection,
     .tips = tips::kOrderVaries,
     .handler = docs,
     .since = "7.0.0",
     .summary = "Summarises the named commands, or all.",
     .usage = "[<name> ...]"},
    {.name = "command|getkeys",
     .arity = -3,
     .flags = Flag::kLoading | Flag::kStale,
     .acl = Acl::kConnection,
     .handler = getkeys,
     .since = "2.8.13",
     .summary = "Picks out the keys of a request, without running it.",
     .usage = "<command> [<argument> ...]"},
    {.name = "command|getkeysandflags",
     .arity = -3,
     .flags = Flag::kLoading | Flag::kStale,
     .acl = Acl::kConnection,
     .handler = getkeysandflags,
     .since = "7.0.0",
     .summary = "Picks out the keys of a request, and says how it would use each.",
     .usage = "<command> [<argument> ...]"},
    {.name = "command|help",
     .arity = 2,
     .flags = Flag::kLoading | Flag::kStale,
     .acl = Acl::kConnection,
     .handler = container_help,
     .since = "5.0.0",
     .summary = "Lists these subcommands."},
};

}  // namespace

std::span<const CommandSpec> introspection_commands() { return kCommands; }

}  // namespace spillway
