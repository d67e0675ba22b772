// `bit`: operations on 32 bits, with the results of LuaBitOp.

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <string>

#include "scripting/libraries.h"
#include "scripting/stack.h"

namespace spillway::lua {
namespace {

using Bits = std::uint32_t;

// The sum has the number, rounded to even, in the low bits of its mantissa.
Bits bits_at(lua_State* state, int argument) {
  return static_cast<Bits>(
      std::bit_cast<std::uint64_t>(luaL_checknumber(state, argument) + 0x1.8p52));
}

int return_bits(lua_State* state, Bits bits) {
  lua_pushnumber(state, static_cast<std::int32_t>(bits));
  return 1;
}

template <typename Operation>
int fold(lua_State* state) {
  Bits bits = bits_at(state, 1);
  for (int argument = lua_gettop(state); argument > 1; --argument) {
    bits = Operation()(bits, bits_at(state, argument));
  }
  return return_bits(state, bits);
}

template <Bits (*kMove)(Bits, int)>
int shift(lua_State* state) {
  const Bits bits = bits_at(state, 1);
  return return_bits(state, kMove(bits, static_cast<int>(bits_at(state, 2) % 32)));
}

Bits left(Bits bits, int places) { return bits << places; }
Bits right(Bits bits, int places) { return bits >> places; }
Bits right_with_sign(Bits bits, int places) {
  return static_cast<Bits>(static_cast<std::int32_t>(bits) >> places);
}
Bits round_left(Bits bits, int places) { return std::rotl(bits, places); }
Bits round_right(Bits bits, int places) { return std::rotr(bits, places); }

int normalise(lua_State* state) { return return_bits(state, bits_at(state, 1)); }
int invert(lua_State* state) { return return_bits(state, ~bits_at(state, 1)); }
int swap_bytes(lua_State* state) {
  return return_bits(state, __builtin_bswap32(bits_at(state, 1)));
}

// A negative width asks for capitals.
int to_hex(lua_State* state) {
  const Bits bits = bits_at(state, 1);
  const std::int64_t width =
      lua_isnone(state, 2) ? 8 : static_cast<std::int32_t>(bits_at(state, 2));
  const std::string digits = width < 0 ? fmt::format("{:08X}", bits) : fmt::format("{:08x}", bits);
  push(state,
       digits.substr(8 - std::min<std::size_t>(static_cast<std::size_t>(std::abs(width)), 8)));
  return 1;
}

}  // namespace

void add_bit_library(lua_State* state) {
  lua_newtable(state);
  set_functions(state, {{"tobit", normalise},
                        {"bnot", invert},
                        {"band", fold<std::bit_and<Bits>>},
                        {"bor", fold<std::bit_or<Bits>>},
                        {"bxor", fold<std::bit_xor<Bits>>},
                        {"lshift", shift<left>},
                        {"rshift", shift<right>},
                        {"arshift", shift<right_with_sign>},
                        {"rol", shift<round_left>},
                        {"ror", shift<round_right>},
                        {"bswap", swap_bytes},
                        {"tohex", to_hex}});
  lua_setfield(state, -2, "bit");
}

}  // namespace spillway::lua
