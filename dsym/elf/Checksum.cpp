#include "elf/Checksum.h"

#include "elf/Codec.h"

#include <map>

namespace dsymkit {
namespace {

/// zlib inverts the register before and after. In between, zeros only shift it.
uint32_t appendZeros(uint32_t crc, uint64_t count) {
  return count == 0 ? crc : ~uint32_t(crc32_combine(~crc, 0, z_off_t(count)));
}

/// Remembers the CRC of each block that it has read.
class BlockSums {
public:
  uint32_t checksumOf(const Workers &workers, std::span<const FileChunk> chunks, uint64_t size) {
    constexpr size_t blockSize = 1 << 20;
    std::vector<std::pair<FileChunk, const uint32_t *>> blocks;
    std::vector<std::pair<Bytes, uint32_t *>> unread;
    for (auto [offset, bytes] : chunks) {
      for (size_t start = 0; start < bytes.size(); start += blockSize) {
        Bytes block = bytes.subspan(start, std::min(blockSize, bytes.size() - start));
        auto [sum, isNew] = sums.try_emplace({block.data(), block.size()});
        blocks.push_back({{offset + start, block}, &sum->second});
        if (isNew)
          unread.emplace_back(block, &sum->second);
      }
    }
    workers.forEach(unread.size(), [&](size_t number) {
      auto [block, sum] = unread[number];
      *sum = crc32_z(0, block.data(), block.size());
    });
    uint32_t crc = 0;
    uint64_t next = 0;
    for (auto [block, sum] : blocks) {
      crc = crc32_combine(appendZeros(crc, block.offset - next), *sum, z_off_t(block.bytes.size()));
      next = block.end();
    }
    return appendZeros(crc, size - next);
  }

private:
  std::map<std::pair<const uint8_t *, size_t>, uint32_t> sums;
};

} // namespace

uint32_t checksumOf(const Workers &workers, std::span<const FileChunk> chunks, uint64_t size) {
  return BlockSums().checksumOf(workers, chunks, size);
}

Buffer checksumTrailer(const Workers &workers, std::span<const FileChunk> chunks, uint64_t size,
                       Bytes input) {
  // Cut where the chunks begin and end, the input has the same blocks as they do.
  std::vector<uint64_t> cuts{0, input.size()};
  for (FileChunk chunk : chunks)
    if (uint64_t start = uintptr_t(chunk.bytes.data()) - uintptr_t(input.data());
        start < input.size())
      cuts.insert(cuts.end(), {start, start + chunk.bytes.size()});
  llvm::sort(cuts);
  std::vector<FileChunk> inputChunks;
  for (auto [end, begin] : llvm::zip_first(llvm::drop_begin(cuts), cuts))
    inputChunks.push_back({begin, input.subspan(begin, end - begin)});
  BlockSums sums;
  uint32_t actual = sums.checksumOf(workers, chunks, size);
  uint32_t wanted = sums.checksumOf(workers, inputChunks, input.size());
  if (actual == wanted)
    return {};

  // To take in four bytes, the CRC adds them to its register and shifts that 32 times. A shift can
  // be undone, so the bytes are the wanted register, shifted back, less the register before them.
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
