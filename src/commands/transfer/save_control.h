#pragma once

#include <cstdint>
#include <string>

#include "spillway/clock.h"

namespace spillway {

// What commands may ask about the saving of `dbfilename`. Saves are numbered from 1.
class SaveControl {
 public:
  virtual ~SaveControl() = default;

  // Has all that is written so far saved, after the save under way if there is one. Returns the
  // number of that save. One that a client does not wait for is `in_background`.
  virtual std::uint64_t request(bool awaited) = 0;
  // Gives up the save under way, for one that starts once this command has ended.
  virtual void start_over() = 0;

  virtual bool has_ended(std::uint64_t save) const = 0;
  virtual bool in_background() const = 0;
  // Empty unless the last save failed.
  virtual const std::string& last_failure() const = 0;
  // The server's start, until the first save.
  virtual UnixMillis last_save_time() const = 0;
};

}  // namespace spillway
