// Faults that no checksum shows, in stores that are written by hand.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "engine/check/key_check.h"
#include "storage/store/checkpoint_writer.h"
#include "support/temp_directory.h"
#include "values/encoding.h"
#include "values/node.h"

namespace spillway {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr KeyspaceId kKeyspace = 1;
constexpr ObjectId kObject = 1;
constexpr UnixMillis kDue = from_unix_ms(5000);

std::string leaf(std::string_view first, std::string_view second) {
  return Node::encode(0, std::vector<Record>{{.key = first}, {.key = second}});
}

// It starts with one sound set, of two leaves, that expires.
class StoreCheckTest : public testing::Test {
 protected:
  StoreCheckTest() {
    put_set("set", {1, 2}, {2, 2});
    put_page(kObject, 1, leaf("a", "b"));
    put_page(kObject, 2, leaf("c", "d"));
    write([](CheckpointWriter& writer) {
      writer.put_expiry(kKeyspace, {kDue, "set", ValueType::kSet, false});
      writer.put_owner(kObject, kKeyspace);
    });
  }

  void write(absl::FunctionRef<void(CheckpointWriter&)> change) {
    CheckpointWriter writer(store_);
    change(writer);
    writer.commit(state_);
  }
  void put_head(std::string_view name, const Head& head) {
    write([&](CheckpointWriter& writer) {
      writer.put_head(kKeyspace, {position_of(name, 0), name}, head);
    });
  }
  void put_set(std::string_view name, PageLink left, PageLink right) {
    const auto bytes_of = [](const PageLink& link) {
      return std::string_view(reinterpret_cast<const char*>(&link), sizeof link);
    };
    const std::string bytes =
        std::string{1, static_cast<char>(Encoding::kHashtable)} +
        Node::encode(1, std::vector<Record>{{"", bytes_of(left)}, {"c", bytes_of(right)}});
    put_head(name,
             {.type = ValueType::kSet, .expiry = kDue, .pages = {kObject, 3}, .bytes = bytes});
  }
  void put_page(ObjectId object, PageNumber number, std::string_view bytes) {
    write([&](CheckpointWriter& writer) {
      writer.put_page({object, number, ValueType::kSet}, bytes);
    });
  }

  std::vector<std::string> faults() {
    CheckReport report;
    check_keys(store_, state_, report, [](std::uint64_t) {});
    std::vector<std::string> texts;
    texts.reserve(report.faults.size());
    for (const CheckReport::Fault& fault : report.faults) texts.push_back(fault.text);
    return texts;
  }
  static auto of_set(const char* what) {
    return AllOf(HasSubstr("key \"set\" in database 0"), HasSubstr(what));
  }

  TempDirectory directory_;
  Store store_{posix_file_system(), directory_.path(), 1 << 20};
  StoreState state_{.next_object = 3, .databases = {{0, kKeyspace, {1, 1}}}};
};

TEST_F(StoreCheckTest, WhatAwaitsTheNextStartIsNoFault) {
  EXPECT_THAT(faults(), IsEmpty());
  put_page(state_.next_object, 1, leaf("a", "b"));
  state_.staged = {7};
  put_page(2, 1, leaf("a", "b"));
  write([](CheckpointWriter& writer) { writer.put_owner(2, 7); });
  EXPECT_THAT(faults(), IsEmpty());
}

TEST_F(StoreCheckTest, KeysOutOfOrderAreFound) {
  for (const std::string& bytes : {leaf("b", "a"), leaf("a", "a"), leaf("a", "c")}) {
    put_page(kObject, 1, bytes);
    EXPECT_THAT(faults(), ElementsAre(of_set("out of order")));
  }
}

TEST_F(StoreCheckTest, WrongLinksAreFound) {
  put_set("set", {1, 2}, {2, 3});
  EXPECT_THAT(faults(), ElementsAre(of_set("wrong count")));
  put_set("set", {1, 2}, {3, 2});
  EXPECT_THAT(faults(), ElementsAre(of_set("page 3 of object 1 is missing")));
}

TEST_F(StoreCheckTest, PageThatIsCutShortIsFound) {
  const std::string bytes =
      Node::encode(0, std::vector<Record>{{"a", "1"}, {"bb", ""}, {"bbb", ""}});
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    put_page(kObject, 1, bytes.substr(0, size));
    EXPECT_THAT(faults(), ElementsAre(of_set("is malformed"))) << size;
  }
}

TEST_F(StoreCheckTest, OrphansAreFound) {
  put_page(kObject, 3, leaf("e", "f"));
  put_page(2, 1, leaf("a", "b"));
  EXPECT_THAT(faults(), ElementsAre(of_set("each of the 3 pages"),
                                    "set object 2 has pages, but no key has it"));
}

TEST_F(StoreCheckTest, ObjectOfTwoKeysOrOfNoKeyspaceIsFound) {
  put_set("twin", {1, 2}, {2, 2});
  EXPECT_THAT(faults(), Contains(HasSubstr("another key has object 1 too")));
  write([](CheckpointWriter& writer) { writer.delete_owner(kObject); });
  EXPECT_THAT(faults(), Contains(of_set("is not noted")));
}

TEST_F(StoreCheckTest, NameInTwoFamiliesAndWrongCountsAreFound) {
  put_head("set", {.bytes = "text"});
  EXPECT_THAT(faults(), ElementsAre(of_set("two families"), HasSubstr("database 0 has 2 keys")));
}

TEST_F(StoreCheckTest, MissingAndStrayExpiryRecordsAreFound) {
  write([](CheckpointWriter& writer) {
    writer.put_expiry(kKeyspace, {kDue, "ghost"});
    writer.delete_expiry(kKeyspace, kDue, "set");
  });
  EXPECT_THAT(faults(), ElementsAre(of_set("lacks its expiry record"), HasSubstr("key \"ghost\"")));
}

}  // namespace
}  // namespace spillway
