#pragma once

#include <memory>

#include "server/tls_context.h"
#include "spillway/dialer.h"

namespace spillway {

// `tls` is null if TLS is not set up.
std::unique_ptr<Dialer> make_socket_dialer(TlsContext tls);

// Connected already. It is no part of Dialer, so that no command can reach a Unix socket.
std::unique_ptr<Stream> dial_unix_socket(const std::string& path,
                                         std::chrono::milliseconds timeout);

}  // namespace spillway
