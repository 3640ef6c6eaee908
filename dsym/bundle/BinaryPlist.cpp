// A binary property list is a run of objects, a table of their offsets, and a trailer that locates
// the table. Objects refer to each other by their numbers in it. All numbers are big-endian.

#include "bundle/Plist.h"
#include "support/Cursor.h"

#include "llvm/Support/ConvertUTF.h"

namespace dsymkit {
namespace {

/// The high half of an object's first byte. The low half is its count of characters or entries.
enum Kind : uint8_t { Ascii = 0x5, Utf16 = 0x6, Dictionary = 0xd };

uint64_t readBigEndian(Cursor &in, uint64_t size) {
  uint64_t value = 0;
  for (uint8_t byte : in.bytes(size))
    value = value << 8 | byte;
  return value;
}

class BinaryPlist {
public:
  explicit BinaryPlist(StringRef bytes) : file{"the binary property list", asBytes(bytes)} {
    constexpr size_t trailerSize = 32;
    constexpr size_t unusedInTrailer = 6;
    Cursor trailer(file, bytes.drop_back(std::min(trailerSize, bytes.size())).size());
    trailer.skip(unusedInTrailer);
    offsetSize = trailer.u8();
    referenceSize = trailer.u8();
    objectCount = readBigEndian(trailer, 8);
    root = readBigEndian(trailer, 8);
    table = readBigEndian(trailer, 8);
    if (offsetSize == 0 || referenceSize == 0 || root >= objectCount || table > file.size() ||
        objectCount > (file.size() - table) / offsetSize)
      fail("the binary property list is cut short, or its trailer is damaged");
  }

  PlistStrings rootStrings() {
    auto [kind, count, keys] = objectAt(root);
    if (kind != Dictionary)
      fail("its root is not a dictionary");
    Cursor values = keys;
    values.skip(count * referenceSize);
    PlistStrings strings;
    while (count-- > 0) {
      std::string key = textAt(readBigEndian(keys, referenceSize));
      strings[key] = textAt(readBigEndian(values, referenceSize));
    }
    return strings;
  }

private:
  struct Object {
    uint8_t kind;
    uint64_t count;
    Cursor contents;
  };

  Object objectAt(uint64_t number) const {
    if (number >= objectCount)
      fail("the binary property list has no object " + Twine(number));
    Cursor entry(file, table + number * offsetSize);
    Cursor in(file, readBigEndian(entry, offsetSize));
    uint8_t marker = in.u8();
    uint8_t kind = marker >> 4;
    uint64_t count = marker & 0xf;
    // A count that does not fit follows as an integer object, whose marker gives log2 of its size.
    if (count == 0xf && llvm::is_contained({Ascii, Utf16, Dictionary}, kind))
      count = readBigEndian(in, uint64_t(1) << (in.u8() & 0x3));
    // No real count exceeds the file's size, and with this bound no product overflows.
    return {kind, std::min<uint64_t>(count, file.size()), in};
  }

  /// Empty for an object that is no string.
  std::string textAt(uint64_t number) {
    auto [kind, count, in] = objectAt(number);
    if (kind != Ascii && kind != Utf16)
      return "";
    // Entries can share one string, so a small file could stand for any amount of text.
    constexpr uint64_t mostCharacters = 16 << 20;
    characters += count;
    if (characters > mostCharacters)
      fail("its strings have more than " + Twine(mostCharacters) + " characters");
    if (kind == Ascii)
      return asText(in.bytes(count)).str();
    std::vector<llvm::UTF16> units(count);
    std::ranges::generate(units, [&] { return readBigEndian(in, 2); });
    std::string text;
    if (!llvm::convertUTF16ToUTF8String(units, text))
      in.reject("a string is not UTF-16");
    return text;
  }

  Section file;
  uint64_t offsetSize, referenceSize, objectCount, root, table;
  uint64_t characters = 0;
};

} // namespace

PlistStrings parseBinaryPlist(StringRef bytes) { return BinaryPlist(bytes).rootStrings(); }

} // namespace dsymkit
