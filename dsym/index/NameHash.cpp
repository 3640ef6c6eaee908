#include "index/NameHash.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/DJB.h"

namespace dsymkit {
namespace {

constexpr uint64_t eachByte(uint8_t value) { return 0x0101010101010101ULL * value; }

constexpr uint32_t power33(int exponent) { return exponent ? 33 * power33(exponent - 1) : 1; }

/// Lowers the capitals among eight ASCII bytes.
uint64_t lowerCase(uint64_t word) {
  uint64_t isCapital = (word + eachByte(0x80 - 'A')) & ~(word + eachByte(0x7f - 'Z'));
  return word | (isCapital & eachByte(0x80)) >> 2;
}

/// The sum of byte[i] * 33^(7 - i), by joining neighbours: pairs, then fours, then all eight.
uint32_t weighBytes(uint64_t word) {
  constexpr uint64_t evenBytes = 0x00ff00ff00ff00ff;
  constexpr uint64_t evenPairs = 0x0000ffff0000ffff;
  uint64_t pairs = (word & evenBytes) * power33(1) + (word >> 8 & evenBytes);
  uint64_t fours = (pairs & evenPairs) * power33(2) + (pairs >> 16 & evenPairs);
  return uint32_t(fours) * power33(4) + uint32_t(fours >> 32);
}

} // namespace

uint32_t hashName(llvm::StringRef name, Accelerator accelerator) {
  bool folds = accelerator == Accelerator::Dwarf;
  uint32_t hash = llvm::djbHash("");
  uint64_t seen = 0;
  size_t next = 0;
  for (; next + 8 <= name.size(); next += 8) {
    auto word = load<uint64_t>(name.bytes_begin() + next);
    seen |= word;
    hash = hash * power33(8) + weighBytes(folds ? lowerCase(word) : word);
  }
  for (char c : name.drop_front(next)) {
    seen |= uint8_t(c);
    hash = hash * 33 + uint8_t(folds ? llvm::toLower(c) : c);
  }
  return folds && (seen & eachByte(0x80)) ? llvm::caseFoldingDjbHash(name) : hash;
}

} // namespace dsymkit
