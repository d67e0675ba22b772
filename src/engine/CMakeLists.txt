spillway_add_library(spillway_engine
  base_rewriter.cpp
  blocked_clients.cpp
  checkpointer.cpp
  committer.cpp
  data_directory.cpp
  engine.cpp
  executor.cpp
  expirer.cpp
  fetcher.cpp
  info.cpp
  logging.cpp
  memory_budget.cpp
  page_fetcher.cpp
  page_warmer.cpp
  rehearsal.cpp
  replayer.cpp
  reply_queue.cpp
  request_batch.cpp
  scheduler.cpp
  store_keeper.cpp
  warmer.cpp
  write_gate.cpp)
target_compile_definitions(spillway_engine PRIVATE SPILLWAY_VERSION="${PROJECT_VERSION}")
target_link_libraries(spillway_engine PUBLIC spillway_commands PRIVATE spillway_rdb spdlog::spdlog)
