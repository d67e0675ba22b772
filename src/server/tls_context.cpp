#include "server/tls_context.h"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <string_view>
#include <system_error>
#include <vector>

#include "config/setting.h"
#include "spillway/text.h"

namespace spillway {
namespace {

struct Version {
  std::string_view name;
  std::uint64_t disabling_option;
};
constexpr Version kVersions[] = {{"tlsv1", SSL_OP_NO_TLSv1},
                                 {"tlsv1.1", SSL_OP_NO_TLSv1_1},
                                 {"tlsv1.2", SSL_OP_NO_TLSv1_2},
                                 {"tlsv1.3", SSL_OP_NO_TLSv1_3}};

std::uint64_t disabled_versions(const std::string& protocols) {
  const std::vector<std::string> names =
      split_words(protocols.empty() ? "tlsv1.2 tlsv1.3" : to_lower(protocols))
          .value_or(std::vector<std::string>());
  const auto is_version = [](const std::string& name) {
    return std::ranges::count(kVersions, name, &Version::name) > 0;
  };
  if (names.empty() || !std::ranges::all_of(names, is_version)) {
    throw SettingError("tls-protocols takes any of TLSv1, TLSv1.1, TLSv1.2 and TLSv1.3");
  }
  std::uint64_t options = SSL_OP_NO_SSLv3;
  for (const Version& version : kVersions) {
    if (std::ranges::count(names, version.name) == 0) options |= version.disabling_option;
  }
  return options;
}

// OpenSSL's own would ask at the terminal.
int give_password(char* out, int room, int /*for_writing*/, void* data) {
  const auto* const password = static_cast<const std::string*>(data);
  if (password == nullptr || password->size() > static_cast<std::size_t>(room)) return -1;
  return static_cast<int>(password->copy(out, password->size()));
}

class ContextBuilder {
 public:
  ContextBuilder(const Settings& settings, const SSL_METHOD* method)
      : settings_(settings), context_(SSL_CTX_new(method), SSL_CTX_free) {
    if (!context_) throw SettingError("TLS cannot be set up: " + take_openssl_error());
    // RESP shows by itself where a stream is cut short.
    SSL_CTX_set_options(get(), disabled_versions(settings.tls_protocols) | SSL_OP_NO_COMPRESSION |
                                   SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF);
    SSL_CTX_set_mode(get(), SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER | SSL_MODE_RELEASE_BUFFERS);
    SSL_CTX_set_read_ahead(get(), 1);
    apply("tls-ciphers", settings.tls_ciphers, SSL_CTX_set_cipher_list);
    apply("tls-ciphersuites", settings.tls_ciphersuites, SSL_CTX_set_ciphersuites);
    apply("tls-ca-cert-file", path(settings.tls_ca_cert_file), SSL_CTX_load_verify_file);
    apply("tls-ca-cert-dir", path(settings.tls_ca_cert_dir), SSL_CTX_load_verify_dir);
    // OpenSSL looks into the directory only when a peer comes.
    std::error_code ignored;
    if (!settings.tls_ca_cert_dir.empty() &&
        !std::filesystem::is_directory(path(settings.tls_ca_cert_dir), ignored)) {
      throw SettingError(
          fmt::format("tls-ca-cert-dir {} is no directory", quote(settings.tls_ca_cert_dir)));
    }
  }

  // `prefix` starts the names of the three settings.
  void present(const std::string& prefix, const std::string& certificate, const std::string& key,
               std::string password) {
    if (certificate.empty() || key.empty()) {
      throw SettingError(fmt::format("TLS needs both {0}cert-file and {0}key-file", prefix));
    }
    SSL_CTX_set_default_passwd_cb(get(), give_password);
    SSL_CTX_set_default_passwd_cb_userdata(get(), &password);
    apply(prefix + "cert-file", path(certificate), SSL_CTX_use_certificate_chain_file);
    apply(prefix + "key-file", path(key), [](SSL_CTX* context, const char* file) {
      return SSL_CTX_use_PrivateKey_file(context, file, SSL_FILETYPE_PEM) == 1 &&
             SSL_CTX_check_private_key(context) == 1;
    });
    SSL_CTX_set_default_passwd_cb_userdata(get(), nullptr);
  }

  void present_server_certificate() {
    present("tls-", settings_.tls_cert_file, settings_.tls_key_file, settings_.tls_key_password);
  }

  void verify_peers(int mode) {
    if (settings_.tls_ca_cert_file.empty() && settings_.tls_ca_cert_dir.empty()) {
      throw SettingError(
          "tls-auth-clients and tls-replication need tls-ca-cert-file or tls-ca-cert-dir");
    }
    SSL_CTX_set_verify(get(), mode, nullptr);
  }

  void choose_dh_parameters() {
    if (settings_.tls_dh_params_file.empty()) SSL_CTX_set_dh_auto(get(), 1);
    apply("tls-dh-params-file", path(settings_.tls_dh_params_file),
          [](SSL_CTX* context, const char* name) {
            const std::unique_ptr<BIO, decltype(&BIO_free)> file(BIO_new_file(name, "r"), BIO_free);
            EVP_PKEY* const key = file ? PEM_read_bio_Parameters(file.get(), nullptr) : nullptr;
            if (key != nullptr && SSL_CTX_set0_tmp_dh_pkey(context, key) == 1) return true;
            EVP_PKEY_free(key);
            return false;
          });
  }

  void choose_session_caching() const {
    constexpr unsigned char kName[] = "spillway";
    SSL_CTX_set_session_id_context(get(), kName, sizeof kName);
    SSL_CTX_sess_set_cache_size(get(), settings_.tls_session_cache_size);
    SSL_CTX_set_timeout(get(), settings_.tls_session_cache_seconds);
    if (settings_.tls_session_caching) return;
    SSL_CTX_set_session_cache_mode(get(), SSL_SESS_CACHE_OFF);
    SSL_CTX_set_options(get(), SSL_OP_NO_TICKET);
    SSL_CTX_set_num_tickets(get(), 0);
  }

  SSL_CTX* get() const { return context_.get(); }
  TlsContext finish() { return std::move(context_); }

 private:
  std::string path(const std::string& name) const {
    return name.empty() ? name : (std::filesystem::path(settings_.dir) / name).string();
  }

  // Does nothing for an empty value.
  template <typename Set>
  void apply(std::string_view setting, const std::string& value, Set set) {
    ERR_clear_error();
    if (value.empty() || set(get(), value.c_str())) return;
    throw SettingError(
        fmt::format("{} {} cannot be used: {}", setting, quote(value), take_openssl_error()));
  }

  const Settings& settings_;
  TlsContext context_;
};

TlsContext server_context(const Settings& settings) {
  ContextBuilder builder(settings, TLS_server_method());
  builder.present_server_certificate();
  if (settings.tls_auth_clients != ClientCertificates::kNo) {
    const bool required = settings.tls_auth_clients == ClientCertificates::kYes;
    builder.verify_peers(SSL_VERIFY_PEER | (required ? SSL_VERIFY_FAIL_IF_NO_PEER_CERT : 0));
  }
  if (settings.tls_prefer_server_ciphers) {
    SSL_CTX_set_options(builder.get(), SSL_OP_CIPHER_SERVER_PREFERENCE);
  }
  builder.choose_dh_parameters();
  builder.choose_session_caching();
  return builder.finish();
}

TlsContext client_context(const Settings& settings) {
  ContextBuilder builder(settings, TLS_client_method());
  if (!settings.tls_client_cert_file.empty() || !settings.tls_client_key_file.empty()) {
    builder.present("tls-client-", settings.tls_client_cert_file, settings.tls_client_key_file,
                    settings.tls_client_key_password);
  } else if (!settings.tls_cert_file.empty()) {
    builder.present_server_certificate();
  }
  if (settings.tls_replication) builder.verify_peers(SSL_VERIFY_PEER);
  // Without a CA, no peer is trusted.
  SSL_CTX_set_verify(builder.get(), SSL_VERIFY_PEER, nullptr);
  return builder.finish();
}

}  // namespace

TlsContexts::TlsContexts(const Settings& settings) {
  if (settings.tls_port != 0) server = server_context(settings);
  if (settings.tls_port != 0 || settings.tls_replication) client = client_context(settings);
}

std::string take_openssl_error() {
  // The first is the cause, and the rest are its callers.
  const auto code = ERR_get_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(code)) return std::generic_category().message(ERR_GET_REASON(code));
  const char* const reason = ERR_reason_error_string(code);
  return code != 0 && reason != nullptr ? reason : "OpenSSL gives no reason";
}

}  // namespace spillway
