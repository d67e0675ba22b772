#include "commands/bitmap/bitop.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "commands/key_effects.h"
#include "commands/string/string_access.h"
#include "values/string/bit_runs.h"
#include "values/string/string_value.h"

namespace spillway {
namespace {

using enum BitOperator;

constexpr std::size_t kFirstSource = 3;
// Enough pages to read ahead in, and few enough for the processor's cache.
constexpr std::size_t kBlockBytes = 256 * String::kChunkBytes;

enum class Sources : std::uint8_t { kAny, kOne, kSeveral };

// The result starts as all ones or all zeros, takes in the other sources, and then the first.
struct Operation {
  std::string_view name;
  Sources sources;
  bool starts_as_ones;
  BitOperator others;
  BitOperator first;
  // Bits that several sources have are cleared at the end.
  bool exclusive = false;
};

constexpr Operation kOperations[] = {
    {"AND", Sources::kAny, true, kAnd, kAnd},
    {"OR", Sources::kAny, false, kOr, kOr},
    {"XOR", Sources::kAny, false, kXor, kXor},
    {"NOT", Sources::kOne, true, kAndNot, kAndNot},
    {"DIFF", Sources::kSeveral, true, kAndNot, kAnd},
    {"DIFF1", Sources::kSeveral, false, kOr, kAndNot},
    {"ANDOR", Sources::kSeveral, false, kOr, kAnd},
    {"ONE", Sources::kAny, false, kOr, kOr, true},
};

const Operation& parse_operation(const Arguments& args) {
  const Operation* const operation =
      std::ranges::find_if(kOperations, [&](const Operation& row) { return args.is(1, row.name); });
  if (operation == std::end(kOperations)) throw CommandError(errors::kSyntax);
  const bool several = args.size() > kFirstSource + 1;
  if (operation->sources == (several ? Sources::kOne : Sources::kSeveral)) {
    throw CommandError(fmt::format("ERR BITOP {} must be called with {}.", operation->name,
                                   several ? "a single source key" : "at least two source keys"));
  }
  return *operation;
}

// Works out the result one block at a time.
class Combiner {
 public:
  // Throws if a source is no string.
  Combiner(CommandContext& ctx, const Operation& operation) : ctx_(ctx), operation_(operation) {
    for (std::size_t index = kFirstSource; index < ctx.args().size(); ++index) {
      const Key source = ctx.key(index, ValueType::kString, Lookup::kRead);
      size_ = std::max(size_, string_size(source));
      if (source.bytes().size() > String::kAssignedPlainBytesMax) keeps_sources_ = true;
      release_sources();
    }
  }

  std::size_t result_size() const { return size_; }

  std::string_view block(std::size_t offset) {
    const std::size_t size = std::min(kBlockBytes, size_ - offset);
    result_.assign(size, operation_.starts_as_ones ? '\xff' : '\0');
    if (operation_.exclusive) repeated_.assign(size, '\0');
    for (std::size_t index = ctx_.args().size() - 1; index >= kFirstSource; --index) {
      take_in(index, offset, index == kFirstSource ? operation_.first : operation_.others);
      release_sources();
    }
    if (operation_.exclusive) combine_bits(kAndNot, result_, repeated_);
    return result_;
  }

 private:
  void release_sources() {
    if (!keeps_sources_) ctx_.unit().release_keys();
  }

  void take_in(std::size_t index, std::size_t offset, BitOperator how) {
    const auto string = ctx_.open<String>(index, Lookup::kPeek);
    // Of all the operators, only AND is affected by zeros.
    if (offset >= string.size() && how != kAnd) return;
    const std::string_view operand = string.view(offset, result_.size(), operand_);
    if (operation_.exclusive) {
      shared_ = result_;
      combine_bits(kAnd, shared_, operand);
      combine_bits(kOr, repeated_, shared_);
    }
    combine_bits(how, result_, operand);
  }

  CommandContext& ctx_;
  const Operation& operation_;
  std::size_t size_ = 0;
  // A huge plain string, if it were let go, might be read from disk again for each block.
  bool keeps_sources_ = false;
  std::string result_;
  std::string operand_;
  std::string shared_;
  std::string repeated_;
};

}  // namespace

void bitop(CommandContext& ctx) {
  Combiner combiner(ctx, parse_operation(ctx.args()));
  const std::size_t size = combiner.result_size();
  Drafted<String> result(ctx.unit());
  if (size > 0) {
    // Redis calls the result raw, however short it is.
    result.draft().set_string_form(/*spliced=*/true, /*chunked=*/false);
    result.create(size);
  }
  for (std::size_t offset = 0; offset < size; offset += kBlockBytes) {
    result.fill(offset, combiner.block(offset));
  }
  store_in_key(ctx, result.draft(), ctx.key(2, Lookup::kWrite));
  ctx.reply().count(size);
}

}  // namespace spillway
