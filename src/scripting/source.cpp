#include "scripting/source.h"

#include <array>
#include <cstddef>

#include "scripting/stack.h"
#include "spillway/byte_buffer.h"

namespace spillway::lua {
namespace {

// The lexer measures a long string's delimiter in an int, which 1 GiB overflows (CVE-2025-46819).
constexpr std::size_t kSourceBytesMax = 256 * kMiB;

struct Pieces {
  std::array<std::string_view, 3> pieces;
  std::size_t next = 0;
};

const char* read_piece(lua_State* /*state*/, void* reader, std::size_t* size) {
  auto& [pieces, next] = *static_cast<Pieces*>(reader);
  const std::string_view piece = pieces[next];
  if (!piece.empty()) ++next;
  *size = piece.size();
  return piece.data();
}

}  // namespace

bool compile(lua_State* state, std::string_view source, const char* chunk_name) {
  if (source.size() > kSourceBytesMax) {
    push(state, "the source is longer than 256 MiB");
    return false;
  }
  // Parsing leaves more garbage than code, which would otherwise stay until the heap has doubled.
  lua_gc(state, LUA_GCSTEP, 1);
  // The parser interns this name without keeping it from the collector (CVE-2025-49844).
  lua_pushstring(state, chunk_name);
  // Lua tells bytecode by its first byte.
  Pieces reader = {{" ", source, {}}};
  const int status = lua_load(state, read_piece, &reader, chunk_name);
  lua_remove(state, -2);
  return status == 0;
}

}  // namespace spillway::lua
