#include "commands/scripting/scripts.h"

#include <absl/cleanup/cleanup.h>

#include <optional>

#include "commands/scripting/function_registry.h"
#include "commands/scripting/script_cache.h"
#include "commands/scripting/script_run.h"

namespace spillway {
namespace {

std::optional<ScriptFlag> declared_flags(std::string_view source) {
  try {
    return read_script_header(source).flags;
  } catch (const CommandError&) {
    return std::nullopt;
  }
}

}  // namespace

Scripts::Scripts()
    : cache_(std::make_unique<ScriptCache>()),
      functions_(std::make_unique<FunctionRegistry>()),
      buffers_(std::make_unique<CallBuffers>()) {}

Scripts::~Scripts() = default;

bool Scripts::may_write(const CommandSpec& spec, const Arguments& args) const {
  std::optional<ScriptFlag> flags;
  if (spec.name == "eval") {
    flags = declared_flags(args.bytes(1));
  } else if (spec.name == "evalsha") {
    if (const std::optional<Sha1> sha = Sha1::from_text(args.bytes(1)))
      flags = cache_->flags_of(*sha);
  } else if (const std::optional<Program> function = functions_->find(args.bytes(1))) {
    flags = function->flags;
  }
  return !flags || !has_any(*flags, ScriptFlag::kNoWrites);
}

ScriptStatistics Scripts::statistics(Unit& unit) {
  FunctionRegistry& registry = functions(unit);
  return {.eval_vm_bytes = cache_->vm_bytes(),
          .function_vm_bytes = registry.vm_bytes(),
          .script_bytes = cache_->own_bytes(),
          .function_bytes = registry.own_bytes(),
          .cached_scripts = cache_->size(),
          .evicted_scripts = cache_->evictions,
          .libraries = registry.libraries().size(),
          .functions = registry.function_count()};
}

void Scripts::reset_statistics() { cache_->evictions = 0; }

FunctionRegistry& Scripts::functions(Unit& unit) {
  if (running_ == nullptr || running_->program().kind != ScriptKind::kFunction)
    functions_->follow(unit);
  return *functions_;
}

void Scripts::run(CommandContext& ctx, const Program& program, std::size_t keys, bool read_only) {
  ScriptRun script(ctx, program, *buffers_, read_only);
  running_ = &script;
  const absl::Cleanup end = [this] { running_ = nullptr; };
  script.execute(keys);
}

}  // namespace spillway
