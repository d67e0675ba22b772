#pragma once

#include <array>

#include "commands/command_context.h"
#include "values/stream/fields.h"

// The commands' side of idempotent adds.
namespace spillway::streams {

// IDMPAUTO's token. It is Redis's own, so that retries are still known after a move either way.
std::array<char, 16> content_token(FieldWords fields);

void xcfgset(CommandContext& ctx);
void xidmprecord(CommandContext& ctx);

}  // namespace spillway::streams
