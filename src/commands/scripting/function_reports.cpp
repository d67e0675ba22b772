#include "commands/scripting/function_reports.h"

#include <fmt/core.h>

#include <cstddef>
#include <optional>

#include "commands/limits.h"
#include "commands/option_parser.h"
#include "commands/scripting/function_registry.h"
#include "commands/scripting/scripts.h"
#include "spillway/glob.h"

namespace spillway {
namespace {

constexpr std::string_view kEngine = "LUA";

void describe_function(resp::ReplyWriter& reply, const Function& function) {
  reply.map(3);
  reply.bulk("name");
  reply.bulk(function.name);
  reply.bulk("description");
  function.description ? reply.bulk(*function.description) : reply.null();
  reply.bulk("flags");
  reply.begin_array();
  std::size_t flags = 0;
  for (const auto& [name, flag] : kScriptFlags) {
    if (!has_any(function.flags, flag)) continue;
    reply.status(name);
    ++flags;
  }
  reply.end_set(flags);
}

void describe_library(resp::ReplyWriter& reply, const Library& library, const std::string* source) {
  reply.map(source != nullptr ? 4 : 3);
  reply.bulk("library_name");
  reply.bulk(library.name);
  reply.bulk("engine");
  reply.bulk(kEngine);
  reply.bulk("functions");
  reply.array(library.functions.size());
  for (const Function& function : library.functions) describe_function(reply, function);
  if (source == nullptr) return;
  reply.bulk("library_code");
  reply.bulk(*source);
}

void describe_run(resp::ReplyWriter& reply, const ScriptRun& run) {
  reply.map(3);
  reply.bulk("name");
  reply.bulk(run.program().name);
  reply.bulk("command");
  reply.array(run.command().size());
  for (const std::string_view word : run.command().words()) reply.bulk(word);
  reply.bulk("duration_ms");
  reply.integer(run.duration().count());
}

}  // namespace

void list_functions(CommandContext& ctx) {
  bool with_code = false;
  std::optional<std::string_view> pattern;
  parse_options<Repeats::kRefused>(ctx.args(), 2, [&](OptionParser& option) {
    if (option.flag("withcode", with_code) || option.text("libraryname", pattern)) return true;
    if (!pattern && option.keyword("libraryname")) {
      throw CommandError("ERR library name argument was not given");
    }
    throw CommandError(fmt::format("ERR Unknown argument {}", errors::excerpt(option.peek())));
  });
  if (pattern) check_glob(*pattern);
  const FunctionRegistry& registry = ctx.services().scripts->functions(ctx.unit());
  std::size_t listed = 0;
  ctx.reply().begin_array();
  for (std::size_t index = 0; index < registry.libraries().size(); ++index) {
    const Library& library = *registry.libraries()[index];
    if (pattern && !glob_matches(*pattern, library.name, /*ignore_case=*/true)) continue;
    describe_library(ctx.reply(), library, with_code ? &registry.sources()[index] : nullptr);
    ++listed;
  }
  ctx.reply().end_array(listed);
}

void report_function_statistics(CommandContext& ctx) {
  Scripts& scripts = *ctx.services().scripts;
  const ScriptRun* const run = scripts.running();
  if (run != nullptr && run->program().kind == ScriptKind::kEval)
    throw CommandError(run->busy_error());
  const FunctionRegistry& registry = scripts.functions(ctx.unit());
  resp::ReplyWriter& reply = ctx.reply();
  reply.map(2);
  reply.bulk("running_script");
  run != nullptr ? describe_run(reply, *run) : reply.null();
  reply.bulk("engines");
  reply.map(1);
  reply.bulk(kEngine);
  reply.map(2);
  reply.bulk("libraries_count");
  reply.count(registry.libraries().size());
  reply.bulk("functions_count");
  reply.count(registry.function_count());
}

}  // namespace spillway
