#include "storage/aof/aof_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "spillway/text.h"
#include "storage/aof/aof_entry.h"
#include "storage/aof/incr_reader.h"
#include "storage/rdb/format.h"

namespace spillway {
namespace {

using Kind = AofEntry::Kind;

std::optional<UnixMillis> parse_timestamp(std::string_view line) {
  constexpr std::string_view kPrefix = "#TS:";
  if (!line.starts_with(kPrefix)) return std::nullopt;
  line.remove_prefix(kPrefix.size());
  return parse_unix_seconds(line.substr(0, line.find_first_of("\r\n")));
}

class Reader {
 public:
  Reader(FileSystem& files, AofVisitor& visitor) : files_(files), visitor_(visitor) {}

  AofEnd read(const AofLayout& layout) {
    commit_ = layout.after_commit;
    for (const AofFile& file : layout.files) {
      file_ = &file;
      last_file_ = &file == &layout.files.back();
      read_file();
    }
    if (!foreign_) end_.position = position_;
    return end_;
  }

 private:
  void read_file() {
    IncrReader commits(files_, file_->path, file_->end);
    FileWindow& window = commits.window();
    visitor_.begin_file(*file_, commits.header());
    if (commits.header()) return read_commits(commits);

    foreign_ = foreign_ || !file_->base;
    const std::string_view start = window.view(0, kAnnotationBytesMax);
    if (start.starts_with(IncrHeader::kPrefix)) refuse(0, "its header is not sound");
    read_plain(window, rdb::has_magic(start) ? visitor_.rdb(*file_) : 0);
  }

  void read_commits(IncrReader& commits) {
    follow(*commits.header());
    if (file_->start > commits.size()) refuse(commits.size(), "acknowledged commits are missing");
    if (file_->start > 0) commits.skip_to(position_->offset = file_->start);
    for (std::uint64_t offset = commits.offset(); const auto commit = commits.next();
         offset = commits.offset()) {
      const CommitNumber number = commit->trailer.number;
      if (commit_ && number != *commit_ + (commit->commands.empty() ? 0 : 1)) {
        refuse(offset, fmt::format("commit {} follows commit {}", number, *commit_));
      }
      visitor_.time(commit->trailer.time);
      visit_commit(commit->commands, offset);
      position_->offset = commits.offset();
      commit_ = position_->commit = number;
    }
    read_tail(commits);
  }

  void follow(const IncrHeader& header) {
    if (position_ && (header.lineage != lineage_ || header.sequence != position_->file + 1)) {
      refuse(0, fmt::format("it is not incr file {} of this database", position_->file + 1));
    }
    lineage_ = header.lineage;
    position_ = {.file = header.sequence, .commit = commit_.value_or(0)};
  }

  void visit_commit(std::string_view commands, std::uint64_t offset) {
    while (!commands.empty()) {
      const AofEntry entry = AofEntry::parse(commands, words_);
      if (entry.kind == Kind::kCommand) {
        visitor_.command({words_, commands.substr(0, entry.bytes), offset, /*checked=*/true});
      } else if (entry.kind != Kind::kAnnotation) {
        refuse(offset, "a commit is not made of whole commands");
      }
      commands.remove_prefix(entry.bytes);
      offset += entry.bytes;
    }
  }

  void read_tail(IncrReader& commits) {
    switch (commits.examine_tail()) {
      case IncrReader::Tail::kNone:
        return;
      case IncrReader::Tail::kPadding:
        if (last_file_) return;
        [[fallthrough]];
      case IncrReader::Tail::kTorn:
        return note_torn(commits.offset(), "a commit is unfinished");
      case IncrReader::Tail::kDamaged:
        refuse(commits.offset(), "an acknowledged commit fails its checksum");
      case IncrReader::Tail::kForeign:
        return read_plain(commits.window(), commits.offset());
    }
  }

  void read_plain(FileWindow& window, std::uint64_t offset) {
    std::uint64_t transaction_end = 0;
    std::optional<UnixMillis> time;
    while (offset < window.size()) {
      const std::optional<std::string_view> bytes = read_entry(window, offset, offset);
      if (!bytes) return note_torn(offset, "a command is unfinished");
      if (bytes->starts_with('#')) {
        if (const auto stamp = parse_timestamp(*bytes)) time = stamp;
      } else if (offset >= transaction_end && is_only("multi")) {
        transaction_end = find_exec(window, offset);
        if (transaction_end == 0) return note_torn(offset, "a transaction is unfinished");
        continue;
      } else {
        foreign_ = true;
        visitor_.command({words_, *bytes, offset});
      }
      offset += bytes->size();
      if (time && offset >= transaction_end) visitor_.time(*std::exchange(time, std::nullopt));
    }
  }

  // The end of the transaction that starts at `multi`, or 0 if the file ends first.
  std::uint64_t find_exec(FileWindow& window, std::uint64_t multi) {
    for (std::uint64_t offset = multi; const auto bytes = read_entry(window, offset, multi);) {
      offset += bytes->size();
      if (!bytes->starts_with('#') && is_only("exec")) return offset;
    }
    return 0;
  }

  // Nothing if the file ends first. Damage spoils all from `sound_end` on.
  std::optional<std::string_view> read_entry(FileWindow& window, std::uint64_t offset,
                                             std::uint64_t sound_end) {
    for (std::uint64_t wanted = 1;;) {
      const std::string_view input = window.view(offset, wanted);
      const AofEntry entry = AofEntry::parse(input, words_);
      if (entry.kind == Kind::kMalformed) {
        refuse(sound_end, fmt::format("{} (at offset {})", entry.fault, offset + entry.bytes));
      }
      if (entry.kind != Kind::kUnfinished) return input.substr(0, entry.bytes);
      if (entry.bytes > window.size() - offset) return std::nullopt;
      // Growing by a share keeps a command of very many words from being parsed too often.
      wanted = entry.bytes + std::min<std::uint64_t>(input.size(), entry.bytes) / 2;
    }
  }

  bool is_only(std::string_view name) const {
    return words_.size() == 1 && equals_ignoring_case(words_[0], name);
  }

  void note_torn(std::uint64_t offset, const std::string& reason) {
    if (!last_file_) refuse(offset, reason + ", though another file follows");
    end_.torn = AofFault{file_->path, offset, reason, last_file_};
  }

  [[noreturn]] void refuse(std::uint64_t offset, const std::string& reason) const {
    throw AofDamage({file_->path, offset, reason, last_file_});
  }

  FileSystem& files_;
  AofVisitor& visitor_;
  const AofFile* file_ = nullptr;
  bool last_file_ = false;
  std::vector<std::string_view> words_;
  AofEnd end_;
  bool foreign_ = false;

  // Of Spillway's own files.
  Lineage lineage_ = 0;
  std::optional<LogPosition> position_;
  std::optional<CommitNumber> commit_;
};

}  // namespace

std::string AofFault::describe() const {
  return fmt::format("{} is damaged at offset {}: {}", path, offset, reason);
}

AofEnd read_aof(FileSystem& files, const AofLayout& layout, AofVisitor& visitor) {
  return Reader(files, visitor).read(layout);
}

}  // namespace spillway
