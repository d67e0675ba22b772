// RedisBloom's settings, which refuse values in its words.

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "config/setting_groups.h"
#include "spillway/text.h"

namespace spillway {
namespace {

constexpr std::int64_t kCapacityMax = std::int64_t{1} << 30;

struct Range {
  std::int64_t min;
  std::int64_t max;
};
using RangeOf = std::function<Range(const Settings&)>;

RangeOf between(std::int64_t min, std::int64_t max) {
  return [=](const Settings&) { return Range{min, max}; };
}

// A cuckoo filter starts with two buckets or more. The capacity is 0 until its default is set.
Range bucket_sizes(const Settings& settings) {
  const auto half = static_cast<std::int64_t>(settings.cuckoo_initial_size / 2);
  return {1, half == 0 ? 255 : std::min<std::int64_t>(half, 255)};
}

Range cuckoo_capacities(const Settings& settings) {
  return {2 * std::int64_t{settings.cuckoo_bucket_size}, kCapacityMax};
}

[[noreturn]] void refuse_malformed(std::string_view name) {
  throw SettingError(fmt::format("Invalid value for `{}`", name));
}

template <typename Number>
Setting count(std::string_view name, Number Settings::*field, const RangeOf& range_of,
              std::string_view default_value) {
  const auto parse = [=](Settings& settings, std::string_view value) {
    const std::optional<std::int64_t> number = parse_integer(value);
    if (!number) refuse_malformed(name);
    const Range range = range_of(settings);
    if (*number < range.min || *number > range.max) {
      throw SettingError(
          fmt::format("Value for `{}` must be in the range [{}, {}]", name, range.min, range.max));
    }
    settings.*field = static_cast<Number>(*number);
  };
  const auto print = [=](const Settings& settings) { return std::to_string(settings.*field); };
  return {name, {.parse = parse, .print = print}, default_value, Mutability::kLive};
}

void parse_error_rate(Settings& settings, std::string_view value) {
  constexpr double kRateMax = 0.25;
  double rate = 0;
  if (!absl::SimpleAtod(std::string(value), &rate) || std::isnan(rate)) {
    refuse_malformed("bf-error-rate");
  }
  if (rate <= 0 || rate >= 1) {
    throw SettingError("Value for `bf-error-rate` must be in the range (0.000000, 1.000000)");
  }
  settings.bloom_error_rate = std::min(rate, kRateMax);
}

std::string print_error_rate(const Settings& settings) {
  return fmt::to_string(settings.bloom_error_rate);
}

}  // namespace

SettingRows filter_settings() {
  using S = Settings;
  return {
      {{"bf-error-rate",
        {.parse = parse_error_rate, .print = print_error_rate},
        "0.01",
        Mutability::kLive},
       "A Bloom filter's rate of false positives. More than 0.25 counts as that."},
      {count("bf-initial-size", &S::bloom_initial_size, between(1, kCapacityMax), "100"),
       "Its capacity."},
      {count("bf-expansion-factor", &S::bloom_expansion, between(0, 32768), "2"),
       "How much larger each added layer is; 0 for a filter that never grows."},
      {count("cf-bucket-size", &S::cuckoo_bucket_size, bucket_sizes, "2"),
       "The items in a cuckoo filter's bucket, up to 255."},
      {count("cf-initial-size", &S::cuckoo_initial_size, cuckoo_capacities, "1024"),
       "Its capacity, at least two buckets."},
      {count("cf-max-iterations", &S::cuckoo_max_iterations, between(1, 65535), "20"),
       "The items moved to make room before it grows."},
      {count("cf-expansion-factor", &S::cuckoo_expansion, between(0, 32768), "1"),
       "How much larger each added layer is; 0 for a filter that never grows."},
      {count("cf-max-expansions", &S::cuckoo_max_expansions, between(1, 65536), "32"),
       "The most layers that any cuckoo filter may have."},
  };
}

}  // namespace spillway
