#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "values/filters/cells.h"
#include "values/murmur.h"

namespace spillway {

// An item's cell in each row of a sketch, whose rows of `width` cells follow one another.
template <typename Cell>
Cells sketch_cells(const ChunkedBytes& array, std::uint64_t width, std::uint64_t depth,
                   std::string_view item) {
  return {array, depth, [&](std::size_t row) {
            const std::uint64_t column = murmur32(item, static_cast<std::uint32_t>(row)) % width;
            return (row * width + column) * sizeof(Cell);
          }};
}

}  // namespace spillway
