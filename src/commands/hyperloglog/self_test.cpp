#include "commands/hyperloglog/self_test.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "commands/numbers.h"
#include "values/string/hll_dense.h"
#include "values/string/hyperloglog.h"

namespace spillway {
namespace {

void check(bool holds, std::string_view failure) {
  if (!holds) throw CommandError(fmt::format("ERR TESTFAILED {}", failure));
}

// Every register takes every value, beside neighbours that differ from it.
void test_packing() {
  constexpr std::size_t kValues = std::size_t{1} << hll::kRegisterBits;
  std::array<char, hll::dense::kBytes> singly{};
  std::array<char, hll::dense::kBytes> at_once{};
  for (std::size_t round = 0; round < kValues; ++round) {
    hll::Registers registers{};
    for (std::size_t index = 0; index < registers.size(); ++index) {
      registers[index] = static_cast<std::uint8_t>((round + 37 * index) % kValues);
      hll::dense::set(singly.data(), {index, registers[index]});
      check(hll::dense::get(singly.data(), index) == registers[index], "a register reads wrongly");
    }
    hll::dense::pack(registers, at_once.data());
    hll::Registers unpacked{};
    hll::dense::merge(singly.data(), unpacked);
    check(singly == at_once && unpacked == registers, "registers are packed wrongly");
  }
}

// A stored value, through both its forms, against bare registers and the true count.
void test_counting(CommandContext& ctx) {
  constexpr std::int64_t kElements = 1'000'000;
  const double error_max = 6 * 1.04 / std::sqrt(static_cast<double>(hll::kRegisterCount));
  Drafted<HyperLogLog> stored(ctx.unit(), ctx.settings().hll_sparse_max_bytes);
  hll::Registers registers{};
  for (std::int64_t added = 1, next_check = 1; added <= kElements; ++added) {
    const Decimal digits = to_decimal(added);
    const std::string_view element = digits;
    stored.add({&element, 1});
    const auto [index, value] = hll::observe(element);
    if (value > registers[index]) registers[index] = value;
    if (added < next_check) continue;

    next_check *= 10;
    const std::int64_t count = hll::estimate(hll::histogram_of(registers));
    check(stored.count() == count, "a stored value and its registers give different counts");
    check(std::abs(static_cast<double>(count - added)) <=
              std::ceil(error_max * static_cast<double>(added)),
          fmt::format("{} elements are counted as {}", added, count));
  }
}

}  // namespace

void pfselftest(CommandContext& ctx) {
  test_packing();
  test_counting(ctx);
  ctx.reply().ok();
}

}  // namespace spillway
