#include <fmt/format.h>

#include <cstddef>
#include <utility>

#include "tools/spillway/dumper.h"
#include "tools/spillway/escaping.h"

namespace spillway::tool {
namespace {

// A row for each string, element or field.
class CsvDumper final : public Dumper {
 public:
  explicit CsvDumper(Output& out) : out_(out) {
    out_.text += "db,key,type,expires_at_ms,id,field,value,field_expires_at_ms\n";
  }

 private:
  static std::string time_cell(Expiry time) {
    return time ? std::to_string(to_unix_ms(*time)) : "";
  }

  void library(std::string_view source) override {
    key_cells_ = ",,library,,";
    put_row("", "", source);
  }

  rdb::ValueVisitor& begin_key(const RdbRecord& key) override {
    key_cells_ = std::to_string(key.database) + ',';
    append_csv(key_cells_, key.name);
    key_cells_ += ',';
    append_csv(key_cells_, key.type_name);
    key_cells_ += ',' + time_cell(key.expiry) + ',';
    is_list_ = key.type == ValueType::kList;
    rows_ = 0;
    return *this;
  }

  void end_key() override {
    if (std::exchange(in_string_, false)) {
      out_.text += "\",\n";
      out_.drain();
    } else if (rows_ == 0) {
      put_row("", "", "");
    }
  }

  void begin_string(std::uint64_t /*size*/) override {
    out_.text.append(key_cells_).append(",,\"");
    in_string_ = true;
    first_piece_ = true;
  }

  void string_piece(std::string_view piece) override {
    append_csv_piece(out_.text, piece, std::exchange(first_piece_, false));
    out_.drain();
  }

  void element(std::string_view bytes) override {
    put_row(is_list_ ? std::to_string(rows_) : "", "", bytes);
  }

  void field(std::string_view name, std::string_view value, Expiry expiry) override {
    put_row("", name, value, expiry);
  }

  void scored_member(std::string_view member, double score) override {
    put_row("", member, fmt::to_string(score));
  }

  void stream_entry(rdb::StreamId id, std::span<const std::string_view> words, bool) override {
    const std::string text = id_text(id);
    for (std::size_t index = 0; index < words.size(); index += 2) {
      put_row(text, words[index], words[index + 1]);
    }
  }

  void put_row(std::string_view id, std::string_view name, std::string_view value,
               Expiry expiry = {}) {
    std::string& text = out_.text;
    text.append(key_cells_).append(id) += ',';
    append_csv(text, name);
    text += ',';
    append_csv(text, value);
    text.append(",").append(time_cell(expiry)) += '\n';
    ++rows_;
    out_.drain();
  }

  Output& out_;
  // With the comma after the last.
  std::string key_cells_;
  std::uint64_t rows_ = 0;
  bool is_list_ = false;
  bool in_string_ = false;
  bool first_piece_ = false;
};

}  // namespace

std::unique_ptr<Dumper> make_csv_dumper(Output& out) { return std::make_unique<CsvDumper>(out); }

}  // namespace spillway::tool
