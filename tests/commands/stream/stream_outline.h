#pragma once

#include <string>

#include "support/reply.h"

namespace spillway {

// A nested reply on one line: "[[1-0 [a 1]] nil]".
inline std::string outline(const Reply& reply) {
  if (reply.is_null) return "nil";
  if (reply.marker != '*' && reply.marker != '%') return reply.text;
  std::string text = "[";
  for (const Reply& element : reply.elements) {
    text += (&element == &reply.elements.front() ? "" : " ") + outline(element);
  }
  return text + "]";
}

}  // namespace spillway
