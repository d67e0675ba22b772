#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/settings.h"

namespace spillway {

class Unit;

// What commands may ask of the server around them. A refusal is thrown as a CommandError.
class ServerControl {
 public:
  virtual ~ServerControl() = default;

  // Puts changed settings into effect, all or none.
  virtual void reconfigure(const Settings& settings) = 0;
  virtual void reset_statistics() = 0;
  // INFO's text for the sections named, in lower case. None means the default ones.
  virtual std::string info(const std::vector<std::string>& sections, Unit& unit) = 0;

  // Starts to write a new base file in the background.
  virtual void rewrite_base() = 0;
  // Checkpoints and empties the hot set before it returns.
  virtual void spill_everything() = 0;
  virtual void enable_active_expiry(bool enabled) = 0;
  // The server stops in good order, and runs no command after this one.
  virtual void shut_down() = 0;
};

}  // namespace spillway
