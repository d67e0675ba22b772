#include "storage/rdb/module_items.h"

#include <cstddef>

namespace spillway::rdb {
namespace {

constexpr std::string_view kNameAlphabet =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
constexpr std::size_t kNameSize = 9;
constexpr unsigned kLetterBits = 6;
constexpr unsigned kVersionBits = 10;

}  // namespace

ModuleType ModuleType::from_id(std::uint64_t id) {
  ModuleType type = {std::string(kNameSize, ' '), static_cast<unsigned>(id % (1U << kVersionBits))};
  id >>= kVersionBits;
  for (std::size_t left = kNameSize; left > 0; id >>= kLetterBits) {
    type.name[--left] = kNameAlphabet[id % kNameAlphabet.size()];
  }
  return type;
}

std::uint64_t ModuleType::id() const {
  std::uint64_t bits = 0;
  for (const char letter : name) bits = bits << kLetterBits | kNameAlphabet.find(letter);
  return bits << kVersionBits | version;
}

ModuleTag ModuleReader::peek() {
  if (!peeked_) {
    const std::uint64_t tag = input_.length();
    if (tag > static_cast<std::uint64_t>(ModuleTag::kString)) {
      fail("a module's data has an item of an unknown kind");
    }
    peeked_ = static_cast<ModuleTag>(tag);
  }
  return *peeked_;
}

void ModuleReader::expect(ModuleTag tag) {
  if (peek() != tag) fail("a module's value is not laid out as its type demands");
  peeked_.reset();
}

std::uint64_t ModuleReader::read_unsigned() {
  expect(peek() == ModuleTag::kSigned ? ModuleTag::kSigned : ModuleTag::kUnsigned);
  return input_.length();
}

float ModuleReader::read_float() {
  expect(ModuleTag::kFloat);
  return input_.little_endian<float>();
}

double ModuleReader::read_double() {
  expect(ModuleTag::kDouble);
  return input_.little_endian<double>();
}

std::string_view ModuleReader::read_string() {
  expect(ModuleTag::kString);
  return input_.string();
}

void ModuleReader::read_string(absl::FunctionRef<void(std::uint64_t)> begin,
                               Input::TakePiece take) {
  expect(ModuleTag::kString);
  input_.string_in_pieces(begin, take);
}

void ModuleReader::skip_rest() {
  while (!at_end()) {
    switch (peek()) {
      case ModuleTag::kFloat:
        read_float();
        break;
      case ModuleTag::kDouble:
        read_double();
        break;
      case ModuleTag::kString:
        expect(ModuleTag::kString);
        input_.skip_string();
        break;
      default:
        read_unsigned();
    }
  }
}

ModuleWriter::ModuleWriter(RdbWriter& out, std::string_view name, Expiry expiry,
                           const ModuleType& type)
    : out_(out) {
  out_.begin_key(TypeByte::kModule, name, expiry);
  out_.put_length(type.id());
}

void ModuleWriter::put_unsigned(std::uint64_t number) {
  put_tag(ModuleTag::kUnsigned);
  out_.put_length(number);
}

void ModuleWriter::put_float(float number) {
  put_tag(ModuleTag::kFloat);
  out_.put_little_endian(number);
}

void ModuleWriter::put_double(double number) {
  put_tag(ModuleTag::kDouble);
  out_.put_little_endian(number);
}

void ModuleWriter::put_string(std::string_view bytes) {
  put_tag(ModuleTag::kString);
  out_.put_string(bytes);
}

void ModuleWriter::begin_string(std::uint64_t size) {
  put_tag(ModuleTag::kString);
  out_.put_length(size);
}

}  // namespace spillway::rdb
