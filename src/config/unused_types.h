#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "config/setting.h"

namespace spillway {

// A value that Redis takes, and that asks for something which Spillway lacks.
class UnsupportedValue : public SettingError {
 public:
  using SettingError::SettingError;
};

// The types of the settings that mean nothing here. They check a value as Redis would.
namespace unused_types {

SettingType flag();
SettingType number(std::int64_t min, std::int64_t max);
SettingType bytes(std::uint64_t min, std::uint64_t max);
SettingType anything();
SettingType one_of(const std::vector<std::string_view>& names);
// One or more of `names`, of which the first stands for none of the others.
SettingType some_of(const std::vector<std::string_view>& names);
SettingType numbers(std::size_t count, std::int64_t min, std::int64_t max);
// Throws UnsupportedValue for a value of `type` that is not `supported`, naming what is `lacking`.
SettingType only(const SettingType& type, const std::vector<std::string_view>& supported,
                 std::string_view lacking);

}  // namespace unused_types
}  // namespace spillway
