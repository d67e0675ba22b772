target_sources(spillway_values PRIVATE
  fields.cpp
  group.cpp
  id.cpp
  idempotence.cpp
  progress.cpp
  records.cpp
  stream.cpp
  trimming.cpp)
