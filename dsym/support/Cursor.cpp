#include "support/Cursor.h"

#include "llvm/Support/LEB128.h"

namespace dsymkit {

Cursor::Leb Cursor::decodeLeb(const char *name, const uint8_t *start, const uint8_t *next,
                              const uint8_t *end, bool isSigned) {
  Leb leb{};
  const char *error = nullptr;
  // LLVM's decoder shifts out of range when padding goes on past 64 bits.
  constexpr uint64_t longest = 10;
  end = next + std::min<uint64_t>(end - next, longest);
  leb.value = isSigned ? llvm::decodeSLEB128(next, &leb.size, end, &error)
                       : llvm::decodeULEB128(next, &leb.size, end, &error);
  if (error)
    rejectAt(name, next - start, error);
  return leb;
}

uint64_t Cursor::loadTail(Bytes bytes) {
  uint64_t value = 0;
  std::copy(bytes.begin(), bytes.end(), reinterpret_cast<uint8_t *>(&value));
  return value;
}

void Cursor::truncated(const char *name, uint64_t offset, uint64_t size) {
  rejectAt(name, offset, "the data ends within the next " + Twine(size) + " bytes");
}

void Cursor::rejectAt(const char *name, uint64_t offset, const Twine &cause) {
  fail(Twine(name) + " at " + hex(offset) + ": " + cause);
}

} // namespace dsymkit
