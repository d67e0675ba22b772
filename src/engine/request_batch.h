#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "commands/arguments.h"
#include "commands/command_spec.h"
#include "engine/command_names.h"
#include "spillway/resp/request_parser.h"

namespace spillway {

struct Request {
  // Null for an unknown command or a wrong number of arguments.
  const CommandSpec* spec = nullptr;
  Preparation preparation = Preparation::kNothing;
  // `rename-command` has taken its name away.
  bool hidden = false;
  std::uint32_t first_word = 0;
  std::uint32_t word_count = 0;
  // In the input.
  std::size_t end_byte = 0;
};

// Requests that were parsed together, so that their keys can be readied together. They view the
// input, which must stay in place until the next call to `parse`.
class RequestBatch {
 public:
  resp::RequestParser& parser() { return parser_; }

  // Replaces the batch with the whole requests at the front of `input`, and returns their bytes.
  // With `names`, a renamed command gets its true name back.
  std::size_t parse(std::string_view input, std::size_t requests_max,
                    const CommandNames* names = nullptr);
  // What is wrong with the bytes that follow the requests, if parsing stopped at a fault.
  const std::optional<std::string>& protocol_error() const { return protocol_error_; }

  std::size_t size() const { return requests_.size(); }
  const Request& operator[](std::size_t index) const { return requests_[index]; }
  Arguments arguments(const Request& request) const {
    return Arguments({words_.views.data() + request.first_word, request.word_count});
  }

 private:
  resp::RequestParser parser_;
  resp::Words words_;
  std::vector<Request> requests_;
  std::optional<std::string> protocol_error_;
};

}  // namespace spillway
