#pragma once

#include <array>

#include "commands/command_context.h"
#include "values/stream/fields.h"
#include "values/stream/stream.h"

// The commands' side of idempotent adds.
namespace spillway::streams {

// IDMPAUTO's token. It is Redis's own, so that retries are still known after a move either way.
std::array<char, 16> content_token(FieldWords fields);

// Adds a token to the command's stream, and logs that.
void record_token(CommandContext& ctx, Stream& stream, std::string_view producer,
                  std::string_view token, Id id);

void xcfgset(CommandContext& ctx);
void xidmprecord(CommandContext& ctx);

}  // namespace spillway::streams
