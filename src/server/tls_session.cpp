#include "server/tls_session.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509.h>

#include <algorithm>
#include <asio/ip/address.hpp>
#include <asio/system_error.hpp>
#include <cerrno>
#include <system_error>
#include <utility>

namespace spillway {

TlsSession::TlsSession(const TlsContext& context, int descriptor,
                       const std::optional<std::string>& server)
    : ssl_(SSL_new(context.get())) {
  if (ssl_ == nullptr || SSL_set_fd(ssl_, descriptor) != 1) {
    SSL_free(ssl_);
    throw asio::system_error(asio::error::no_memory);
  }
  server ? SSL_set_connect_state(ssl_) : SSL_set_accept_state(ssl_);
  if (!server) return;
  // Proxies route by the name, which may not be an address.
  asio::error_code no_address;
  asio::ip::make_address(*server, no_address);
  if (no_address) SSL_set_tlsext_host_name(ssl_, server->c_str());
}

TlsSession::~TlsSession() {
  if (failure_.empty() && SSL_is_init_finished(ssl_) == 1) SSL_shutdown(ssl_);
  SSL_free(ssl_);
  ERR_clear_error();
}

void TlsSession::shake_hands(asio::error_code& error) {
  ERR_clear_error();
  error = explain(SSL_do_handshake(ssl_));
  blocked_on_.reset();
  if (error == asio::error::would_block) note_wait();
}

std::size_t TlsSession::read_some(std::span<char> room, asio::error_code& error) {
  std::size_t total = 0;
  do {
    std::size_t bytes = 0;
    ERR_clear_error();
    error = failure_.empty()
                ? explain(SSL_read_ex(ssl_, room.data() + total, room.size() - total, &bytes))
                : asio::error::connection_aborted;
    total += bytes;
  } while (!error && total < room.size() && SSL_has_pending(ssl_) == 1);
  blocked_on_.reset();
  if (error == asio::error::would_block) note_wait();
  // The next call meets it again.
  if (total > 0) error.clear();
  return total;
}

std::size_t TlsSession::write_some(std::string_view bytes, asio::error_code& error) {
  error.clear();
  if (!failure_.empty()) error = asio::error::connection_aborted;
  std::size_t total = 0;
  while (!error && total < bytes.size()) {
    if (written_ahead_ == 0) {
      const bool retry = !stalled_record_.empty();
      const std::string_view record =
          retry ? std::string_view(stalled_record_) : bytes.substr(total, SSL3_RT_MAX_PLAIN_LENGTH);
      ERR_clear_error();
      error = explain(SSL_write_ex(ssl_, record.data(), record.size(), &written_ahead_));
      if (error) written_ahead_ = 0;
      if (!error && retry) std::string().swap(stalled_record_);
      if (error && !retry) stalled_record_ = record;
    }
    const std::size_t taken = std::min(written_ahead_, bytes.size() - total);
    written_ahead_ -= taken;
    total += taken;
  }
  return total;
}

std::optional<asio::socket_base::wait_type> TlsSession::awaited() const {
  if (ended_) return std::nullopt;
  if (blocked_on_ || SSL_has_pending(ssl_) == 1) return blocked_on_;
  return asio::socket_base::wait_read;
}

std::optional<std::string> TlsSession::peer_common_name() const {
  const X509* const certificate = SSL_get0_peer_certificate(ssl_);
  if (certificate == nullptr || SSL_get_verify_result(ssl_) != X509_V_OK) return std::nullopt;
  const X509_NAME* const subject = X509_get_subject_name(certificate);
  const X509_NAME_ENTRY* const entry =
      X509_NAME_get_entry(subject, X509_NAME_get_index_by_NID(subject, NID_commonName, -1));
  if (entry == nullptr) return std::nullopt;
  unsigned char* text = nullptr;
  const int size = ASN1_STRING_to_UTF8(&text, X509_NAME_ENTRY_get_data(entry));
  if (size < 0) return std::nullopt;
  std::string name(text, text + size);
  OPENSSL_free(text);
  return name;
}

asio::error_code TlsSession::explain(int result) {
  const int system_error = errno;
  const int kind = SSL_get_error(ssl_, result);
  if (kind == SSL_ERROR_NONE) return {};
  if (kind == SSL_ERROR_WANT_READ || kind == SSL_ERROR_WANT_WRITE) return asio::error::would_block;
  ended_ = true;
  if (kind == SSL_ERROR_ZERO_RETURN) return asio::error::eof;
  if (const auto verdict = SSL_get_verify_result(ssl_); verdict != X509_V_OK) {
    failure_ = std::string("certificate refused: ") + X509_verify_cert_error_string(verdict);
  } else if (kind == SSL_ERROR_SYSCALL) {
    failure_ = std::generic_category().message(system_error != 0 ? system_error : ECONNRESET);
  } else {
    failure_ = take_openssl_error();
  }
  return asio::error::connection_aborted;
}

void TlsSession::note_wait() {
  blocked_on_ = SSL_want_write(ssl_) ? asio::socket_base::wait_write : asio::socket_base::wait_read;
}

}  // namespace spillway
