#pragma once

#include <cstddef>

#include "commands/command_context.h"
#include "values/list/list.h"

namespace spillway {

inline ListpackLimit listpack_limit(const CommandContext& ctx) {
  return {ctx.settings().list_max_listpack_size};
}

// The list that argument `index` names.
inline Opened<List> open_list(CommandContext& ctx, std::size_t index, Lookup lookup) {
  return ctx.open<List>(index, lookup, listpack_limit(ctx));
}

}  // namespace spillway
