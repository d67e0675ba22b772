#include "commands/command_table.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>

#include "commands/config_commands.h"
#include "commands/errors.h"
#include "commands/families.h"
#include "spillway/error.h"

namespace spillway {
namespace {

struct Family {
  std::string_view group;
  std::span<const CommandSpec> (*rows)();
};

constexpr Family kFamilies[] = {
    {"string", string_commands},
    {"string", assignment_commands},
    {"string", counter_commands},
    {"string", lcs_commands},
    {"generic", key_commands},
    {"generic", expiry_commands},
    {"generic", scan_commands},
    {"generic", object_commands},
    {"connection", connection_commands},
    {"server", database_commands},
    {"server", admin_commands},
    {"server", introspection_commands},
    {"server", config_commands},
    {"server", memory_commands},
    {"transactions", transaction_commands},
    {"bitmap", bitmap_commands},
    {"bitmap", bitfield_commands},
    {"geo", geo_commands},
    {"geo", geo_search_commands},
    {"hash", hash_commands},
    {"hash", field_expiry_commands},
    {"hash", field_exchange_commands},
    {"hyperloglog", hyperloglog_commands},
    {"list", list_commands},
    {"list", list_pop_commands},
    {"set", set_commands},
    {"set", set_algebra_commands},
    {"generic", sort_commands},
    {"stream", stream_commands},
    {"stream", stream_read_commands},
    {"stream", stream_group_commands},
    {"stream", stream_pending_commands},
    {"stream", stream_info_commands},
    {"sorted-set", zset_commands},
    {"sorted-set", zset_range_commands},
    {"sorted-set", zset_pop_commands},
    {"sorted-set", zset_algebra_commands},
    {"server", acl_commands},
    {"server", activity_commands},
    {"connection", client_commands},
    {"connection", client_admin_commands},
    {"connection", tracking_commands},
    {"pubsub", pubsub_commands},
    {"scripting", eval_commands},
    {"scripting", function_commands},
    {"bf", bloom_commands},
    {"cf", cuckoo_commands},
    {"cms", count_min_commands},
    {"topk", top_k_commands},
    {"server", module_commands},
    {"generic", dump_commands},
    {"server", save_commands},
    {"server", pin_commands},
    {"server", replication_commands},
    {"generic", wait_commands},
};

// Redis files these two apart from the commands that they share their code with.
std::string_view group_of(const CommandSpec& row, const Family& family) {
  if (row.name == "auth") return "connection";
  return row.name == "restore-asking" ? "server" : family.group;
}

NameIndex<Command> index_by_name(const std::vector<Command>& commands) {
  NameIndex<Command> index(commands.size());
  for (const Command& command : commands) index.insert(command.spec->last_name(), command);
  return index;
}

struct Table {
  Table() {
    for (const Family& family : kFamilies) {
      for (const CommandSpec& row : family.rows()) {
        rows.push_back(&row);
        siblings_of(row.name).push_back({.spec = &row, .group = group_of(row, family)});
      }
    }
    for (Command& command : commands) command.subcommand_index = index_by_name(command.subcommands);
    index = index_by_name(commands);
  }

  std::vector<Command>& siblings_of(std::string_view name) {
    const std::size_t bar = name.find('|');
    if (bar == std::string_view::npos) return commands;
    const auto container = std::ranges::find(commands, name.substr(0, bar),
                                             [](const Command& each) { return each.spec->name; });
    ensure(container != commands.end(), "a container's row comes before its subcommands'");
    return container->subcommands;
  }

  std::vector<const CommandSpec*> rows;
  std::vector<Command> commands;
  NameIndex<Command> index;
};

// Built before `main`, to spare every request a check. The rows are constants, and so are ready.
const Table kTable;

}  // namespace

std::span<const CommandSpec* const> all_commands() { return kTable.rows; }

std::span<const Command> top_level_commands() { return kTable.commands; }

const Command* command_named(std::string_view name) {
  const std::size_t bar = name.find('|');
  const Command* const command = kTable.index.find(name.substr(0, bar));
  if (command == nullptr || bar == std::string_view::npos) return command;
  return command->subcommand_index.find(name.substr(bar + 1));
}

const Command* identify_command(const Arguments& args) {
  const Command* const command = kTable.index.find(args.bytes(0));
  if (command == nullptr || command->subcommands.empty() || args.size() == 1) return command;
  return command->subcommand_index.find(args.bytes(1));
}

[[gnu::flatten]] const CommandSpec* find_command(const Arguments& args) {
  const Command* const command = identify_command(args);
  return command != nullptr && command->spec->accepts(args.size()) ? command->spec : nullptr;
}

std::string unknown_command(const Arguments& args) {
  std::string message = fmt::format("ERR unknown command '{}'", errors::excerpt(args.bytes(0)));
  if (args.size() == 1) return message;
  std::string shown;
  for (const std::string_view word : args.words().subspan(1)) {
    if (shown.size() >= errors::kExcerptBytesMax) break;
    shown += fmt::format("'{}' ", errors::excerpt(word, errors::kExcerptBytesMax - shown.size()));
  }
  return message + ", with args beginning with: " + shown;
}

std::string explain_refusal(const Arguments& args) {
  if (const Command* command = identify_command(args)) {
    return errors::wrong_arity(command->spec->name);
  }
  if (kTable.index.find(args.bytes(0)) == nullptr) return unknown_command(args);
  return fmt::format("ERR unknown subcommand '{}'. Try {} HELP.", errors::excerpt(args.bytes(1)),
                     absl::AsciiStrToUpper(std::string(args.bytes(0))));
}

}  // namespace spillway
