#include "elf/Checksum.h"

#include "elf/Codec.h"

namespace dsymkit {
namespace {

/// zlib inverts the register before and after. In between, zeros only shift it.
uint32_t appendZeros(uint32_t crc, uint64_t count) {
  return count == 0 ? crc : ~uint32_t(crc32_combine(~crc, 0, z_off_t(count)));
}

} // namespace

uint32_t checksumOf(const Workers &workers, std::span<const FilePiece> pieces, uint64_t size) {
  constexpr size_t blockSize = 1 << 20;
  std::vector<FilePiece> blocks;
  for (auto [offset, bytes] : pieces)
    for (size_t start = 0; start < bytes.size(); start += blockSize)
      blocks.push_back(
          {offset + start, bytes.subspan(start, std::min(blockSize, bytes.size() - start))});
  std::vector<uint32_t> sums(blocks.size());
  workers.forEach(blocks.size(), [&](size_t number) {
    sums[number] = crc32_z(0, blocks[number].bytes.data(), blocks[number].bytes.size());
  });
  uint32_t crc = 0;
  uint64_t next = 0;
  for (auto [block, sum] : llvm::zip_equal(blocks, sums)) {
    crc = crc32_combine(appendZeros(crc, block.offset - next), sum, z_off_t(block.bytes.size()));
    next = block.end();
  }
  return appendZeros(crc, size - next);
}

// To take in four bytes, the CRC adds them to its register and shifts that 32 times. A shift can be
// undone, so the bytes are the wanted register, shifted back, less the register before them.
Buffer checksumTrailer(uint32_t actual, uint32_t wanted) {
  constexpr uint32_t polynomial = 0xedb88320;
  uint32_t state = ~wanted;
  for (int bit = 0; bit < 32; ++bit)
    state = state >> 31 ? (state ^ polynomial) << 1 | 1 : state << 1;
  Buffer trailer;
  trailer.append(asBytes(checksumTag));
  trailer.u32(state ^ ~uint32_t(crc32_z(actual, checksumTag.bytes_begin(), checksumTag.size())));
  assert(crc32_z(actual, trailer.bytes().data(), trailer.size()) == wanted);
  return trailer;
}

} // namespace dsymkit
