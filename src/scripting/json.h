#pragma once

#include <string_view>

struct lua_State;

// JSON as Redis's cjson writes and reads it, errors included.
namespace spillway::lua {

// A table whose metatable has this field is an array, even if it is empty.
constexpr const char* kJsonArrayField = "__is_cjson_array";

// The bytes that have a short escape, and what follows the backslash for each.
constexpr std::string_view kJsonEscaped = "\"\\/\b\f\n\r\t";
constexpr std::string_view kJsonEscapes = "\"\\/bfnrt";

// The switches are 0 or 1.
struct JsonOptions {
  static constexpr int kInvalidAsNull = 2;

  // An array is sparse if its last index is beyond `sparse_safe`, and beyond `sparse_ratio` times
  // the number of its elements.
  int sparse_as_object = 0;
  int sparse_ratio = 2;
  int sparse_safe = 10;
  int encode_depth_max = 1000;
  int decode_depth_max = 1000;
  int precision = 14;
  // It has no effect here.
  int keep_buffer = 1;
  int encode_invalid_numbers = 0;
  int decode_invalid_numbers = 1;
  int mark_arrays = 0;
};

// Pushes the text of the value on top.
void encode_json(lua_State* state, const JsonOptions& options);

// Pushes the value. A zero byte must follow `text`. Marked arrays get the metatable at that index.
void decode_json(lua_State* state, std::string_view text, const JsonOptions& options,
                 int array_metatable);

}  // namespace spillway::lua
