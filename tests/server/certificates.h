#pragma once

#include <stdexcept>
#include <string>

#include "support/reply.h"
#include "support/server_process.h"
#include "support/temp_directory.h"

namespace spillway {

// An authority of its own, and what it has signed, made by the `openssl` program.
class Certificates {
 public:
  Certificates() {
    make("ca", "");
    issue("server");
  }

  void issue(const std::string& name) const {
    make(name, " -CA " + certificate("ca") + " -CAkey " + key("ca"));
  }
  std::string certificate(const std::string& name) const { return directory_ / (name + ".crt"); }
  std::string key(const std::string& name) const { return directory_ / (name + ".key"); }

  std::string server_options() const {
    return " --tls-cert-file " + certificate("server") + " --tls-key-file " + key("server") +
           " --tls-ca-cert-file " + certificate("ca");
  }

  static void openssl(const std::string& arguments) {
    const Exit exit = Process(words_of("openssl " + arguments)).wait();
    if (exit.code != 0) throw std::runtime_error(exit.output);
  }

 private:
  void make(const std::string& name, const std::string& signer) const {
    openssl("req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 2 -subj /CN=" +
            name + " -keyout " + key(name) + " -out " + certificate(name) + signer);
  }

  TempDirectory directory_;
};

}  // namespace spillway
