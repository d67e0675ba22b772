// libFuzzer's way in. SPILLWAY_FUZZ_TARGET names the target.

#include <fmt/core.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/spdlog.h>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <mutex>
#include <utility>

#include "fuzz/targets.h"
#include "spillway/text.h"

namespace spillway::fuzz {
namespace {

using Target = void (*)(std::string_view);

constexpr std::pair<std::string_view, Target> kTargets[] = {
    {"resp", resp_target},
    {"glob", glob_target},
    {"config", config_target},
    {"acl", acl_target},
    {"rdb", rdb_target},
    {"aof", aof_target},
    {"restore", restore_target},
    {"hyperloglog", hyperloglog_target},
    {"commands", commands_target},
    {"lua", lua_target},
    {"harvest-file", harvest_file},
    {"harvest-commands", harvest_commands},
};

// `halt` logs its reason and exits, which would leave libFuzzer no time to save the input.
class AbortOnHalt final : public spdlog::sinks::base_sink<std::mutex> {
  void sink_it_(const spdlog::details::log_msg& message) override {
    require(message.level != spdlog::level::critical, "nothing halts the server",
            {message.payload.data(), message.payload.size()});
  }
  void flush_() override {}
};

Target set_up() {
  spdlog::default_logger()->sinks() = {std::make_shared<AbortOnHalt>()};
  const char* const wanted = std::getenv("SPILLWAY_FUZZ_TARGET");
  for (const auto& [name, target] : kTargets) {
    if (wanted != nullptr && name == wanted) return target;
  }
  fmt::print(stderr, "SPILLWAY_FUZZ_TARGET names no target\n");
  std::_Exit(EXIT_FAILURE);
}

}  // namespace

void require(bool holds, std::string_view property, std::string_view detail) {
  if (holds) return;
  fmt::print(stderr, "It is not true that {}: {}\n", property, quote(detail));
  std::abort();
}

void save_seed(unsigned version, std::string_view record) {
  const std::size_t name = std::hash<std::string_view>()(record);
  std::ofstream(fmt::format("{:x}.seed", name)) << static_cast<char>(version) << record;
}

}  // namespace spillway::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  static const auto target = spillway::fuzz::set_up();
  target({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
