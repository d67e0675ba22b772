#include "spillway/error.h"

#include <spdlog/spdlog.h>

#include <cstdlib>

namespace spillway {

void halt(std::string_view reason) {
  spdlog::critical("Stopping at once: {}", reason);
  spdlog::default_logger()->flush();
  std::_Exit(EXIT_FAILURE);
}

}  // namespace spillway
