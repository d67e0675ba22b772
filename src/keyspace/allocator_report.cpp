#include "keyspace/allocator_report.h"

#include <jemalloc/jemalloc.h>

#include <string_view>

namespace spillway::allocator {

std::string name() {
  constexpr std::string_view kVersion = JEMALLOC_VERSION;
  return std::string("jemalloc-").append(kVersion.substr(0, kVersion.find('-')));
}

std::string report() {
  std::string text;
  malloc_stats_print(
      [](void* out, const char* piece) { static_cast<std::string*>(out)->append(piece); }, &text,
      nullptr);
  return text;
}

}  // namespace spillway::allocator
