// Bounds-checked reading of integers and DWARF forms.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

namespace dsymkit::verify {

enum class ByteOrder : uint8_t { Little, Big };

/// The widths that some forms take from their unit or index.
struct FormSizes {
  uint8_t offset = 4;
  uint8_t address = 8;
  uint8_t refAddr = 4; // as wide as an address in DWARF 2, as an offset since

  uint64_t highestAddress() const { return UINT64_MAX >> (64 - 8 * address); }
};

/// The size of every value of `form`, or nothing if it varies or the form is unknown.
std::optional<unsigned> fixedSizeOf(uint64_t form, FormSizes sizes);

/// Whether a value of `form` is one unsigned LEB128 number.
bool isLebForm(uint64_t form);

/// A position in a section. Every read past the end throws InputError.
class Cursor {
public:
  Cursor(std::string_view bytes, ByteOrder order, uint64_t start = 0) : bytes(bytes), order(order) {
    skip(start);
  }

  uint64_t position() const { return at; }
  uint64_t remaining() const { return bytes.size() - at; }
  bool atEnd() const { return at == bytes.size(); }

  void skip(uint64_t size) {
    if (size > remaining())
      throwTruncated();
    at += size;
  }

  std::string_view take(uint64_t size) {
    skip(size);
    return {bytes.data() + at - size, size};
  }

  /// An unsigned integer. Of more than eight bytes, the low eight are kept.
  uint64_t fixed(unsigned size) {
    uint64_t value = 0;
    // One load serves for nearly every value of every DIE.
    if (std::endian::native == std::endian::little && order == ByteOrder::Little &&
        size - 1 < sizeof value && remaining() >= sizeof value) {
      std::memcpy(&value, bytes.data() + at, sizeof value);
      at += size;
      return value & UINT64_MAX >> (64 - 8 * size);
    }
    std::string_view field = take(size);
    for (unsigned i = 0; i < size; ++i)
      value = value << 8 | uint8_t(field[order == ByteOrder::Big ? i : size - 1 - i]);
    return value;
  }

  uint64_t leb() { return !atEnd() && uint8_t(bytes[at]) < 0x80 ? bytes[at++] : longLeb(); }
  /// These two take any number of bytes, and keep the low 64 bits.
  uint64_t wideLeb();
  int64_t signedLeb();

  /// A string, without the terminator that follows it.
  std::string_view string();

  /// Steps over `size` bytes, and returns a cursor that is at their start and ends with them.
  Cursor split(uint64_t size) {
    skip(size);
    return {bytes.substr(0, at), order, at - size};
  }

  struct InitialLength {
    uint64_t length;
    uint8_t offsetSize;
  };
  /// The length that opens a unit or an index, which also selects DWARF32 or DWARF64.
  InitialLength initialLength();

private:
  uint64_t longLeb();
  [[noreturn]] void throwTruncated() const;

  std::string_view bytes;
  ByteOrder order;
  uint64_t at = 0;
};

} // namespace dsymkit::verify
