// The settings on who connects, and how: clients, replicas and a primary.

#include <string_view>
#include <vector>

#include "config/compound_types.h"
#include "config/setting_groups.h"
#include "config/setting_types.h"
#include "spillway/byte_buffer.h"

namespace spillway {

using namespace setting_types;
using enum Mutability;
using S = Settings;

SettingRows network_settings() {
  return {
      {{"bind", addresses(&S::bind), "127.0.0.1 -::1", kLive},
       "Up to 16 addresses to listen on. One that starts with `-` may be unavailable."},
      {{"port", integer(&S::port, 0, 65535), "6379", kLive}, "The TCP port; 0 for none."},
      {{"unixsocket", text(&S::unixsocket), "", kImmutable},
       "The path of a Unix socket to listen on."},
      {{"unixsocketperm", permissions(&S::unixsocket_permissions), "0", kImmutable},
       "Its mode, in octal; 0 leaves that to the umask."},
      {{"tcp-backlog", integer(&S::tcp_backlog, 0, kInt32Max), "511", kImmutable},
       "Connections that may wait to be accepted."},
      {{"tcp-keepalive", integer(&S::tcp_keepalive_seconds, 0, kInt32Max), "300", kLive},
       "Seconds of silence before TCP probes a client; 0 for never."},
      {{"timeout", integer(&S::timeout_seconds, 0, kInt32Max), "0", kLive},
       "Idle seconds before a client is closed; 0 for never."},
      {{"maxclients", integer(&S::maxclients, 1, kUint32Max), "10000", kLive},
       "Connections at once."},
      {{"proto-max-bulk-len", memory(&S::proto_max_bulk_bytes, kMiB, 2 * kGiB), "512mb", kLive},
       "The longest argument or string, from `1mb` to `2gb`."},
      {{"client-query-buffer-limit", memory(&S::client_query_buffer_bytes, kMiB, kInt64Max), "1gb",
        kLive},
       "A connection's input that has not yet run, from `1mb`."},
      {{"client-output-buffer-limit", output_limits(),
        "normal 0 0 0 replica 256mb 64mb 60 pubsub 32mb 8mb 60", kLive},
       "For each class named: the unsent bytes that close a client at once, those that close it if "
       "they last, and for how many seconds. 0 is no limit."},
      {{"maxmemory-clients", memory_or_percent(&S::maxmemory_clients), "0", kLive},
       "The memory of all clients together, in bytes or as a percentage of `maxmemory`; 0 for no "
       "limit."},
  };
}

SettingRows tls_settings() {
  return {
      {{"tls-port", integer(&S::tls_port, 0, 65535), "0", kLive}, "The port for TLS; 0 for none."},
      {{"tls-cert-file", text(&S::tls_cert_file), "", kLive},
       "The server's certificate chain, in PEM."},
      {{"tls-key-file", text(&S::tls_key_file), "", kLive}, "Its private key."},
      {{"tls-key-file-pass", secret(&S::tls_key_password), "", kLive}, "That key's password."},
      {{"tls-client-cert-file", text(&S::tls_client_cert_file), "", kLive},
       "The certificate for outgoing connections, if it is another."},
      {{"tls-client-key-file", text(&S::tls_client_key_file), "", kLive}, "Its private key."},
      {{"tls-client-key-file-pass", secret(&S::tls_client_key_password), "", kLive},
       "That key's password."},
      {{"tls-dh-params-file", text(&S::tls_dh_params_file), "", kLive},
       "Diffie-Hellman parameters."},
      {{"tls-ca-cert-file", text(&S::tls_ca_cert_file), "", kLive},
       "The authorities that vouch for peers."},
      {{"tls-ca-cert-dir", text(&S::tls_ca_cert_dir), "", kLive}, "A folder of such authorities."},
      {{"tls-auth-clients", choice(&S::tls_auth_clients, {"no", "yes", "optional"}), "yes", kLive},
       "Whether clients need a certificate: `yes`, `no` or `optional`."},
      {{"tls-auth-clients-user", choice(&S::tls_auth_clients_user, {"CN", "off"}), "off", kLive},
       "`CN` logs a client in as the user that its certificate names."},
      {{"tls-protocols", text(&S::tls_protocols), "", kLive},
       "The versions allowed, such as `\"TLSv1.2 TLSv1.3\"`."},
      {{"tls-ciphers", text(&S::tls_ciphers), "", kLive}, "OpenSSL's cipher list, up to TLS 1.2."},
      {{"tls-ciphersuites", text(&S::tls_ciphersuites), "", kLive}, "The same for TLS 1.3."},
      {{"tls-prefer-server-ciphers", yes_or_no(&S::tls_prefer_server_ciphers), "no", kLive},
       "Choose by the server's order."},
      {{"tls-session-caching", yes_or_no(&S::tls_session_caching), "yes", kLive},
       "Let clients resume sessions."},
      {{"tls-session-cache-size", integer(&S::tls_session_cache_size, 0, kInt32Max), "20480",
        kLive},
       "The sessions kept."},
      {{"tls-session-cache-timeout", integer(&S::tls_session_cache_seconds, 0, kInt32Max), "300",
        kLive},
       "For how many seconds."},
      {{"tls-replication", yes_or_no(&S::tls_replication), "no", kLive},
       "Connect to the primary over TLS."},
  };
}

SettingRows access_settings() {
  const std::vector<std::string_view> access = {"no", "yes", "local"};
  return {
      {{"protected-mode", yes_or_no(&S::protected_mode), "yes", kLive},
       "While there is no password, refuse clients from other hosts."},
      {{"requirepass", secret(&S::requirepass), "", kLive}, "The default user's password."},
      {{"aclfile", text(&S::aclfile), "", kImmutable}, "A file of users."},
      {{"acllog-max-len", integer(&S::acllog_max_len, 0, kInt64Max), "128", kLive},
       "The entries that `ACL LOG` keeps."},
      {{"acl-pubsub-default", choice(&S::acl_pubsub_default, {"allchannels", "resetchannels"}),
        "resetchannels", kLive},
       "A new user's channels: none, or `allchannels`."},
      {{"enable-debug-command", choice(&S::enable_debug_command, access), "no", kImmutable},
       "Who may call `DEBUG`: `no`, `yes`, or `local` for clients on this host."},
      {{"enable-module-command", choice(&S::enable_module_command, access), "no", kImmutable},
       "The same for `MODULE`."},
      {{"enable-protected-configs", choice(&S::enable_protected_configs, access), "no", kImmutable},
       "The same for `CONFIG SET dbfilename`. `dir` never changes."},
  };
}

SettingRows replication_settings() {
  return {
      {{"replicaof", primary(), "", kImmutable, "slaveof"},
       "The host and port of a primary to follow. The command `REPLICAOF` changes it."},
      {{"masterauth", secret(&S::masterauth), "", kLive, "primaryauth"},
       "The password to give the primary."},
      {{"masteruser", secret(&S::masteruser), "", kLive, "primaryuser"}, "The user to be there."},
      {{"replica-read-only", yes_or_no(&S::replica_read_only), "yes", kLive, "slave-read-only"},
       "Refuse clients' writes while following."},
      {{"replica-serve-stale-data", yes_or_no(&S::replica_serve_stale_data), "yes", kLive,
        "slave-serve-stale-data"},
       "Answer reads while the link is down."},
      {{"replica-priority", integer(&S::replica_priority, 0, kInt32Max), "100", kLive,
        "slave-priority"},
       "For Sentinel, which promotes the lowest, but never 0."},
      {{"replica-announced", yes_or_no(&S::replica_announced), "yes", kLive},
       "Let Sentinel list this replica."},
      {{"replica-announce-ip", text(&S::replica_announce_ip), "", kLive, "slave-announce-ip"},
       "The address to tell the primary."},
      {{"replica-announce-port", integer(&S::replica_announce_port, 0, 65535), "0", kLive,
        "slave-announce-port"},
       "The port to tell it; 0 for the real one."},
      {{"repl-backlog-size", memory(&S::repl_backlog_bytes, 1, kInt64Max), "64mb", kLive},
       "The writes kept for replicas that reconnect. They overflow to disk."},
      {{"repl-backlog-ttl", integer(&S::repl_backlog_ttl_seconds, 0, kUint32Max), "3600", kLive},
       "Seconds without replicas before the backlog goes; 0 for never."},
      {{"repl-timeout", integer(&S::repl_timeout_seconds, 1, kInt32Max), "60", kLive},
       "Seconds of silence that end a link."},
      {{"repl-ping-replica-period", integer(&S::repl_ping_period_seconds, 1, kInt32Max), "10",
        kLive, "repl-ping-slave-period"},
       "Seconds between pings to replicas."},
      {{"min-replicas-to-write", integer(&S::min_replicas_to_write, 0, kInt32Max), "0", kLive,
        "min-slaves-to-write"},
       "Refuse writes with fewer replicas than this."},
      {{"min-replicas-max-lag", integer(&S::min_replicas_max_lag_seconds, 0, kInt32Max), "10",
        kLive, "min-slaves-max-lag"},
       "Seconds of lag up to which a replica counts."},
  };
}

}  // namespace spillway
