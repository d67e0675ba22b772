#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "commands/expiry_options.h"
#include "commands/hash/hash_access.h"

// The arguments of the commands that take `FIELDS count field...`. All throw Redis's errors.
namespace spillway {

// For a command with no options, where they directly follow the key.
Words parse_fields(const Arguments& args);

// Where Redis's commands with options differ.
struct FieldSyntax {
  std::size_t first_option = 0;
  std::size_t words_per_field = 1;
  const char* bad_count = "ERR invalid number of fields";
  // If set, the error for fewer than two words after FIELDS.
  const char* too_short = nullptr;
};

// Given the index of an argument, returns how many words that option has, or 0 if it is none.
using TakeOption = absl::FunctionRef<std::size_t(std::size_t index)>;

// Options may stand both before and after the fields.
Words parse_fields_and_options(const Arguments& args, const FieldSyntax& syntax, TakeOption take);

// `amount` follows one of kTimeOptions, and may be zero.
UnixMillis to_field_time(CommandContext& ctx, ExpiryOption form, std::string_view amount);

}  // namespace spillway
