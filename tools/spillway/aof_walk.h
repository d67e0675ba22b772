#pragma once

#include <cstdint>
#include <optional>

#include "spillway/text.h"
#include "storage/aof/aof_reader.h"
#include "tools/spillway/progress.h"

namespace spillway::tool {

// One pass over a log, which shows progress and keeps track of where it is.
class AofWalk : public AofVisitor {
 public:
  // Throws as `read_aof` does. The layout must outlive this.
  AofEnd read(const AofLayout& layout) {
    bytes_total_ = layout.total_bytes();
    return read_aof(posix_file_system(), layout, *this);
  }

  // The one being read.
  const AofFile& file() const { return *file_; }
  bool file_is_ours() const { return file_is_ours_; }

 protected:
  explicit AofWalk(Progress& progress) : progress_(progress) {}

  virtual void on_file() {}
  // SELECT does not come here.
  virtual void on_command(const AofCommand& command) = 0;

  Progress& progress() { return progress_; }
  std::uint64_t database() const { return database_; }
  // The first and the latest that the log has stated.
  std::optional<UnixMillis> first_time() const { return first_time_; }
  std::optional<UnixMillis> last_time() const { return last_time_; }

 private:
  void begin_file(const AofFile& next, const std::optional<IncrHeader>& header) final {
    if (file_ != nullptr) bytes_before_ += file_->size;
    file_ = &next;
    file_is_ours_ = header.has_value();
    database_ = 0;
    on_file();
  }

  void time(UnixMillis stated) final {
    if (!first_time_) first_time_ = stated;
    last_time_ = stated;
  }

  void command(const AofCommand& logged) final {
    progress_.update(bytes_before_ + logged.offset, bytes_total_);
    if (logged.words.size() == 2 && equals_ignoring_case(logged.words[0], "select")) {
      if (const auto index = parse_integer(logged.words[1]); index && *index >= 0) {
        database_ = static_cast<std::uint64_t>(*index);
        return;
      }
    }
    on_command(logged);
  }

  Progress& progress_;
  const AofFile* file_ = nullptr;
  bool file_is_ours_ = false;
  std::uint64_t bytes_before_ = 0;
  std::uint64_t bytes_total_ = 0;
  std::uint64_t database_ = 0;
  std::optional<UnixMillis> first_time_;
  std::optional<UnixMillis> last_time_;
};

}  // namespace spillway::tool
