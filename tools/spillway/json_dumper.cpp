#include <fmt/format.h>

#include <cmath>
#include <cstddef>

#include "tools/spillway/dumper.h"
#include "tools/spillway/json_writer.h"

namespace spillway::tool {
namespace {

class JsonDumper final : public Dumper {
 public:
  explicit JsonDumper(Output& out) : out_(out), json_(out.text) {}

 private:
  // How many objects and arrays are open within each part of a stream.
  enum Depth : std::size_t { kInStream = 2, kInGroups, kInGroup, kInGroupList };
  // The lists of a group, in the order of the file.
  enum class List : std::uint8_t { kNoGroup, kPending, kConsumers, kReleased };

  void library(std::string_view source) override {
    json_.open_object().name("type").bytes("library").name("value").bytes(source).end_line();
    out_.drain();
  }

  rdb::ValueVisitor& begin_key(const RdbRecord& key) override {
    json_.open_object().name("db").number(key.database).name("key").bytes(key.name);
    json_.name("type").bytes(key.type_name).name("expires_at_ms").time(key.expiry);
    json_.name(is_opaque(key) ? "payload" : "value");
    if (key.type == ValueType::kStream) json_.open_object().name("entries");
    if (!is_opaque(key) && key.type != ValueType::kString) json_.open_array();
    holds_string_ = false;
    return *this;
  }

  void end_key() override {
    if (holds_string_) json_.bytes(string_);
    end_group();
    json_.end_line();
    out_.drain();
  }

  // Whether a string is UTF-8 is known only at its end, so a long one is written in pieces.
  void begin_string(std::uint64_t size) override {
    string_.clear();
    holds_string_ = size <= kMiB;
    if (!holds_string_) json_.open_object().name("pieces").open_array();
  }

  void string_piece(std::string_view piece) override {
    if (holds_string_) {
      string_ += piece;
    } else {
      element(piece);
    }
  }

  void element(std::string_view bytes) override {
    json_.bytes(bytes);
    out_.drain();
  }

  void field(std::string_view name, std::string_view value, Expiry expiry) override {
    json_.open_object().name("field").bytes(name).name("value").bytes(value);
    if (expiry) json_.name("expires_at_ms").time(expiry);
    end_item();
  }

  void scored_member(std::string_view member, double score) override {
    const std::string text = fmt::to_string(score);
    json_.open_object().name("member").bytes(member).name("score");
    std::isinf(score) ? json_.bytes(text) : json_.raw(text);
    end_item();
  }

  void stream_entry(rdb::StreamId id, std::span<const std::string_view> words, bool) override {
    json_.open_object().name("id").bytes(id_text(id)).name("fields").open_array();
    for (const std::string_view word : words) json_.bytes(word);
    json_.close();
    end_item();
  }

  void stream_summary(const rdb::StreamSummary& summary) override {
    json_.close().name("last_id").bytes(id_text(summary.last_id));
    json_.name("max_deleted_id").bytes(id_text(summary.max_deleted_id));
    json_.name("entries_added").number(summary.entries_added).name("groups").open_array();
  }

  void stream_group(std::string_view name, rdb::StreamId last_id,
                    std::optional<std::uint64_t> entries_read) override {
    end_group();
    json_.open_object().name("name").bytes(name).name("last_id").bytes(id_text(last_id));
    json_.name("entries_read").number(entries_read).name("pending").open_array();
    list_ = List::kPending;
    out_.drain();
  }

  void stream_pending(rdb::StreamId id, UnixMillis delivered, std::uint64_t deliveries) override {
    json_.open_object().name("id").bytes(id_text(id)).name("delivered_at_ms").time(delivered);
    json_.name("deliveries").number(deliveries);
    end_item();
  }

  void stream_consumer(std::string_view name, UnixMillis seen,
                       std::optional<UnixMillis> active) override {
    reach(List::kConsumers);
    json_.close_to(kInGroupList).open_object().name("name").bytes(name);
    json_.name("seen_at_ms").time(seen).name("active_at_ms").time(active);
    json_.name("pending").open_array();
    out_.drain();
  }

  void stream_owned(rdb::StreamId id) override { element(id_text(id)); }

  void stream_released(rdb::StreamId id) override {
    reach(List::kReleased);
    element(id_text(id));
  }

  void stream_token_limits(std::uint64_t seconds, std::uint64_t count) override {
    end_group();
    json_.close_to(kInStream).name("idmp_duration").number(seconds);
    json_.name("idmp_maxsize").number(count).name("idmp").open_array();
  }

  void stream_token(std::string_view producer, std::string_view token, rdb::StreamId id) override {
    json_.open_object().name("producer").bytes(producer).name("iid").bytes(token);
    json_.name("id").bytes(id_text(id));
    end_item();
  }

  void end_item() {
    json_.close();
    out_.drain();
  }

  // Opens each list up to this one, so that a group always has all three.
  void reach(List wanted) {
    while (list_ < wanted) {
      list_ = list_ == List::kPending ? List::kConsumers : List::kReleased;
      json_.close_to(kInGroup).name(list_ == List::kConsumers ? "consumers" : "released");
      json_.open_array();
    }
  }

  void end_group() {
    if (list_ == List::kNoGroup) return;
    reach(List::kReleased);
    json_.close_to(kInGroups);
    list_ = List::kNoGroup;
  }

  Output& out_;
  JsonWriter json_;
  std::string string_;
  bool holds_string_ = false;
  List list_ = List::kNoGroup;
};

}  // namespace

std::unique_ptr<Dumper> make_json_dumper(Output& out) { return std::make_unique<JsonDumper>(out); }

}  // namespace spillway::tool
