#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// The numbers of Redis's RDB format, for its reader and its writer. See docs/rdb.md.
namespace spillway::rdb {

// What Redis 7.0 and later and Valkey all load.
constexpr unsigned kCommonVersion = 10;
constexpr unsigned kNewestRedisVersion = 14;
// Valkey's own line of versions, under its own magic.
constexpr unsigned kValkeyVersion = 80;

constexpr bool is_known_version(unsigned version) {
  return version <= kNewestRedisVersion || version == kValkeyVersion;
}
// The nine bytes that start a file, such as "REDIS0010".
std::string header_of(unsigned version);
// Whether a file that starts so is meant as an RDB, and not as commands.
constexpr bool has_magic(std::string_view start) {
  return start.starts_with("REDIS") || start.starts_with("VALKEY");
}

enum class TypeByte : std::uint8_t {
  kString = 0,
  kList = 1,
  kSet = 2,
  kZsetWithTextScores = 3,
  kHash = 4,
  kZset = 5,
  kModule = 7,
  kHashZipmap = 9,
  kListZiplist = 10,
  kSetIntset = 11,
  kZsetZiplist = 12,
  kHashZiplist = 13,
  kListOfZiplists = 14,
  kStream1 = 15,
  kHashListpack = 16,
  kZsetListpack = 17,
  kListOfListpacks = 18,
  kStream2 = 19,
  kSetListpack = 20,
  kStream3 = 21,
  // Under kValkeyVersion, the first of these two is kValkeyExpiringHash.
  kEarlyExpiringHash = 22,
  kEarlyExpiringHashListpack = 23,
  kExpiringHash = 24,
  kExpiringHashListpack = 25,
  kStream4 = 26,
  kStream5 = 27,
  kArray = 28,
};
constexpr TypeByte kValkeyExpiringHash = TypeByte::kEarlyExpiringHash;

enum class Opcode : std::uint8_t {
  kEnterpriseRamIdle = 107,
  // Under kValkeyVersion, a slot's import job.
  kKeyMetadata = 243,
  kSlotInfo = 244,
  kLibrary = 245,
  kModuleAux = 247,
  kIdle = 248,
  kFrequency = 249,
  kAux = 250,
  kTableSizes = 251,
  kExpiry = 252,
  kExpirySeconds = 253,
  kSelect = 254,
  kEnd = 255,
};

// First bytes that are no short length. Those from kInt8 on start strings only.
constexpr std::uint8_t kLength32 = 0x80;
constexpr std::uint8_t kLength64 = 0x81;
constexpr std::uint8_t kInt8 = 0xc0;
constexpr std::uint8_t kInt16 = 0xc1;
constexpr std::uint8_t kInt32 = 0xc2;
constexpr std::uint8_t kLzf = 0xc3;

// What comes before each item of a module's value.
enum class ModuleTag : std::uint8_t { kEnd, kSigned, kUnsigned, kFloat, kDouble, kString };

// A consumer group's count of entries read, when it has none.
constexpr std::uint64_t kUnknownEntriesRead = ~std::uint64_t{0};

// The CRC-64 that ends a file or a payload. That of no bytes is 0.
std::uint64_t extend_checksum(std::uint64_t checksum, std::string_view bytes);

}  // namespace spillway::rdb
