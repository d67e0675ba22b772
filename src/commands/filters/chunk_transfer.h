#pragma once

#include "commands/command_context.h"

// SCANDUMP and LOADCHUNK, which move a filter as a header and then the bytes of its layers. The
// position that goes with some bytes is 1 more than all the bytes so far, themselves included.
namespace spillway::filters {

void dump_bloom_chunk(CommandContext& ctx);
void load_bloom_chunk(CommandContext& ctx);
void dump_cuckoo_chunk(CommandContext& ctx);
void load_cuckoo_chunk(CommandContext& ctx);

}  // namespace spillway::filters
