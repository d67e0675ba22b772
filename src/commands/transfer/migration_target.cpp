#include "commands/transfer/migration_target.h"

#include <utility>

#include "spillway/resp/encoding.h"
#include "spillway/text.h"

namespace spillway {

MigrationTarget::MigrationTarget(std::unique_ptr<Stream> stream, std::chrono::milliseconds timeout)
    : stream_(std::move(stream)), timeout_(timeout) {}

void MigrationTarget::connect(std::string_view host, std::string_view port) {
  const std::int64_t number = parse_integer(port).value_or(-1);
  if (!std::in_range<std::uint16_t>(number)) throw NetworkError("there is no such port");
  stream_->connect(std::string(host), static_cast<std::uint16_t>(number), timeout_);
}

void MigrationTarget::begin_command(std::size_t size,
                                    std::initializer_list<std::string_view> words) {
  resp::append_header(output_, '*', static_cast<std::int64_t>(size));
  for (const std::string_view word : words) put_word(word);
}

void MigrationTarget::begin_word(std::uint64_t size) {
  resp::append_header(output_, '$', static_cast<std::int64_t>(size));
}

void MigrationTarget::put_piece(std::string_view piece) {
  output_.append(piece);
  if (output_.size() >= 64 * kKiB) flush();
}

void MigrationTarget::put_word(std::string_view word) {
  begin_word(word.size());
  put_piece(word);
  end_word();
}

std::optional<std::string> MigrationTarget::await_refusal() {
  constexpr std::size_t kLineBytesMax = 64 * kKiB;
  flush();
  reading_ = true;
  std::size_t end = 0;
  while ((end = input_.view().find("\r\n")) == std::string_view::npos) {
    if (input_.size() > kLineBytesMax) throw NetworkError("the reply is too long");
    const std::size_t bytes = stream_->read(input_.room(4 * kKiB), timeout_);
    if (bytes == 0) throw NetworkError("the time is up");
    input_.extend(bytes);
  }
  const std::string line(input_.view().substr(0, end));
  input_.consume(end + 2);
  if (line == "+OK") return std::nullopt;
  if (!line.starts_with('-')) throw NetworkError("the reply is neither OK nor an error");
  return line.substr(1);
}

void MigrationTarget::flush() {
  if (output_.empty()) return;
  reading_ = false;
  stream_->write(output_.view(), timeout_);
  output_.clear();
}

}  // namespace spillway
