target_sources(spillway_engine PRIVATE
  applier.cpp
  backlog.cpp
  failover.cpp
  follower.cpp
  full_sync.cpp
  handshake.cpp
  history.cpp
  primary_connection.cpp
  primary_link.cpp
  replica.cpp
  replicas.cpp
  replication.cpp
  status.cpp)
