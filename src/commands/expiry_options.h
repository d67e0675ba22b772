#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "commands/command_context.h"
#include "commands/option_parser.h"
#include "spillway/clock.h"

namespace spillway {

enum class ExpiryOption : std::uint8_t { kEx, kPx, kExAt, kPxAt, kKeepTtl, kPersist };

constexpr Alternative<ExpiryOption> kTimeOptions[] = {{"ex", ExpiryOption::kEx, true},
                                                      {"px", ExpiryOption::kPx, true},
                                                      {"exat", ExpiryOption::kExAt, true},
                                                      {"pxat", ExpiryOption::kPxAt, true}};
constexpr Alternative<ExpiryOption> kKeepTtlOption[] = {{"keepttl", ExpiryOption::kKeepTtl}};
constexpr Alternative<ExpiryOption> kPersistOption[] = {{"persist", ExpiryOption::kPersist}};

// What a write does to its key's expiry.
struct ExpiryChange {
  bool keep = false;
  // Unless it is kept.
  Expiry expiry;
};

constexpr ExpiryChange kKeepExpiry = {.keep = true};
constexpr ExpiryChange kClearExpiry = {};

[[noreturn]] void refuse_time(const CommandContext& ctx);

// The time that `amount` stands for after one of kTimeOptions. Throws if it overflows.
UnixMillis to_time(CommandContext& ctx, ExpiryOption form, std::int64_t amount);

// What the option asks for, or `otherwise` if none was given. An amount must be above zero.
ExpiryChange to_expiry_change(CommandContext& ctx, const Choice<ExpiryOption>& option,
                              ExpiryChange otherwise);

// Whether the arguments from `first` on are nothing, or just one of kTimeOptions.
bool at_most_a_time(const Arguments& args, std::size_t first);

}  // namespace spillway
