// Bounds-checked reading of integers and DWARF forms.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace dsymkit::verify {

enum class ByteOrder : uint8_t { Little, Big };

/// The widths that some forms take from their unit or index.
struct FormSizes {
  uint8_t offset = 4;
  uint8_t address = 8;
  uint8_t refAddr = 4; // as wide as an address in DWARF 2, as an offset since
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
    std::string_view field = take(size);
    uint64_t value = 0;
    for (unsigned i = 0; i < size; ++i)
      value = value << 8 | uint8_t(field[order == ByteOrder::Big ? i : size - 1 - i]);
    return value;
  }

  uint64_t leb() { return !atEnd() && uint8_t(bytes[at]) < 0x80 ? bytes[at++] : longLeb(); }

  struct InitialLength {
    uint64_t length;
    uint8_t offsetSize;
  };
  /// The length that opens a unit or an index, which also selects DWARF32 or DWARF64.
  InitialLength initialLength();

  void skipForm(uint64_t form, FormSizes sizes);

private:
  uint64_t longLeb();
  [[noreturn]] void throwTruncated() const;

  std::string_view bytes;
  ByteOrder order;
  uint64_t at = 0;
};

} // namespace dsymkit::verify
