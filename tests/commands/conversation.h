#pragma once

#include <chrono>
#include <cstdint>
#include <initializer_list>

#include "support/command_test.h"

// What the conversations with every family of commands share.
namespace spillway {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

inline const Reply kSyntaxError = Reply::error("ERR syntax error");
inline const Reply kNotInteger = Reply::error("ERR value is not an integer or out of range");

inline Reply integers(std::initializer_list<std::int64_t> numbers) {
  Reply reply = Reply::array({});
  for (const std::int64_t number : numbers) reply.elements.push_back(Reply::integer(number));
  return reply;
}

}  // namespace spillway
