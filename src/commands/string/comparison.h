#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "commands/option_parser.h"
#include "keyspace/unit.h"

// The conditions on a string's value that SET and DELEX take.
namespace spillway {

enum class Comparison : std::uint8_t { kEqual, kUnequal, kDigestEqual, kDigestUnequal };

constexpr Alternative<Comparison> kComparisons[] = {{"ifeq", Comparison::kEqual, true},
                                                    {"ifne", Comparison::kUnequal, true},
                                                    {"ifdeq", Comparison::kDigestEqual, true},
                                                    {"ifdne", Comparison::kDigestUnequal, true}};

// XXH3's 64 bits, in hexadecimal.
std::string digest_of(const Key& key);

// A missing key is unequal to everything. Throws if a digest to compare has the wrong length.
bool satisfies(const Key& key, const Choice<Comparison>& comparison);

// Whether any argument from `first` on is one of kComparisons.
bool mentions_comparison(const Arguments& args, std::size_t first);

}  // namespace spillway
