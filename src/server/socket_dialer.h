#pragma once

#include <memory>

#include "server/tls_context.h"
#include "spillway/dialer.h"

namespace spillway {

// `tls` is null if TLS is not set up.
std::unique_ptr<Dialer> make_socket_dialer(TlsContext tls);

}  // namespace spillway
