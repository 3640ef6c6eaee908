// The hash is the sum of byte[i] * 33^(size - 1 - i), and of a seed times 33^size. Mangled names
// are hundreds of bytes long, so it is taken in vectors of 16, which x86-64 and arm64 all have.

#include "index/NameHash.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/DJB.h"
#include "llvm/Support/JSON.h"

#include <array>

namespace dsymkit {
namespace {

constexpr size_t blockSize = 16;
using Block [[gnu::vector_size(blockSize)]] = uint8_t;
using Pairs [[gnu::vector_size(blockSize)]] = uint16_t;
using Fours [[gnu::vector_size(blockSize)]] = uint32_t;

constexpr auto powersOf33 = [] {
  std::array<uint32_t, blockSize + 1> powers{1};
  for (size_t i = 1; i < powers.size(); ++i)
    powers[i] = powers[i - 1] * 33;
  return powers;
}();

/// The hash of each four bytes, without a seed.
Fours weigh(Block block, uint8_t caseBit) {
  block |= Block(Block(block - 'A') < 26) & caseBit;
  auto pairs = Fours((Pairs(block) & 0xff) * 33 + (Pairs(block) >> 8));
  return (pairs & 0xffff) * powersOf33[2] + (pairs >> 16);
}

/// LLVM's hash overruns its stack on a name that ends in the middle of a UTF-8 sequence.
uint32_t hashFoldedUnicode(llvm::StringRef name) {
  return llvm::caseFoldingDjbHash(llvm::json::fixUTF8(name));
}

uint32_t hashShortName(uint32_t hash, llvm::StringRef name, bool folds) {
  for (char c : name)
    hash = hash * 33 + uint8_t(folds ? llvm::toLower(c) : c);
  return folds && !llvm::isASCII(name) ? hashFoldedUnicode(name) : hash;
}

uint32_t hashFrom(uint32_t seed, llvm::StringRef name, bool folds) {
  if (name.size() < blockSize)
    return hashShortName(seed, name, folds);

  uint8_t caseBit = folds ? 'a' - 'A' : 0;
  Fours sums = {0, 0, 0, seed};
  Block seen = {};
  size_t rest = name.size() % blockSize;
  for (size_t next = 0; next < name.size() - rest; next += blockSize) {
    auto block = load<Block>(name.bytes_begin() + next);
    seen |= block;
    sums = sums * powersOf33[blockSize] + weigh(block, caseBit);
  }
  // The last block overlaps the one before, and zeros stand for the bytes that they share.
  constexpr Block fromEnd = {15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0};
  Block last = load<Block>(name.bytes_end() - blockSize) & Block(fromEnd < uint8_t(rest));
  sums = sums * powersOf33[rest] + weigh(last, caseBit);

  auto highBits = std::bit_cast<std::array<uint64_t, 2>>((seen | last) & 0x80);
  if (folds && (highBits[0] | highBits[1]))
    return hashFoldedUnicode(name);
  return sums[0] * powersOf33[12] + sums[1] * powersOf33[8] + sums[2] * powersOf33[4] + sums[3];
}

} // namespace

uint32_t hashName(llvm::StringRef name, Accelerator accelerator) {
  return hashFrom(llvm::djbHash(""), name, accelerator == Accelerator::Dwarf);
}

uint32_t continueHash(uint32_t seed, llvm::StringRef name) {
  return hashFrom(seed, name, /*folds=*/false);
}

} // namespace dsymkit
