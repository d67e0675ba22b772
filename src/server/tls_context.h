#pragma once

#include <openssl/types.h>

#include <memory>
#include <string>

#include "config/settings.h"

namespace spillway {

// Certificates, keys and policies. It never changes, and any thread may use it.
using TlsContext = std::shared_ptr<SSL_CTX>;

struct TlsContexts {
  // Reads the files that the settings name, if TLS is in use. Throws SettingError.
  explicit TlsContexts(const Settings& settings);

  // Null without `tls-port`.
  TlsContext server;
  // Null without either `tls-port` or `tls-replication`.
  TlsContext client;
};

// Why this thread's last call to OpenSSL failed.
std::string take_openssl_error();

}  // namespace spillway
