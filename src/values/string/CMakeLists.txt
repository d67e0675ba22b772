target_sources(spillway_values PRIVATE
  bit_runs.cpp
  bitmap.cpp
  hll_dense.cpp
  hll_registers.cpp
  hll_sparse.cpp
  hyperloglog.cpp
  string_value.cpp)
