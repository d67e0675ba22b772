#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "config/settings.h"

namespace spillway {

// A setting or a config file is refused. The message never holds a value, which may be a secret.
class SettingError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Ties text to a field of Settings. A setting that means nothing here has no field, and `check`
// instead of the first two functions.
struct SettingType {
  std::function<void(Settings&, std::string_view)> parse;
  std::function<std::string(const Settings&)> print;
  // Gives the value in its printed form, or refuses it.
  std::function<std::string(std::string_view)> check;
  // The value is any number of words, with blanks between them.
  bool several_words = false;
  // A line of a config file continues the lines before it, unless it is empty.
  bool adds_up = false;
  // SLOWLOG and MONITOR must not show the value.
  bool secret = false;
};

// What CONFIG SET may do. Redis words its refusal differently for the last two.
enum class Mutability : std::uint8_t { kLive, kImmutable, kProtected };

// A row of the table of settings. Names are in lower case.
struct Setting {
  std::string_view name;
  SettingType type;
  std::string_view default_value;
  Mutability mutability = Mutability::kImmutable;
  std::string_view alias;
  // CONFIG GET finds it by its name, but by no pattern.
  bool hidden = false;

  bool is_secret() const { return type.secret; }
  bool is_unused() const { return !type.parse; }
  // Throws SettingError with the cause alone, and then changes nothing.
  void set(Settings& settings, std::string_view value) const;
  std::string get(const Settings& settings) const;
};

}  // namespace spillway
