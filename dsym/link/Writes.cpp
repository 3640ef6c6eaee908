#include "link/Writes.h"

namespace dsymkit {
namespace {

/// It stays in cache between our copy and the kernel's.
constexpr size_t batchSize = 256 << 10;

} // namespace

void WriteGatherer::write(FileRegion out, uint64_t offset, Bytes bytes) {
  if (bytes.empty())
    return;
  bool isLarge = bytes.size() >= batchSize / 2;
  if (isLarge || offset != start + gathered.size() || gathered.size() >= batchSize) {
    flush(out);
    start = offset;
  }
  isLarge ? out.write(offset, bytes) : gathered.append(bytes);
}

void WriteGatherer::flush(FileRegion out) {
  out.write(start, gathered.bytes());
  gathered.clear();
}

std::vector<WriteBatch> batchWrites(size_t count, llvm::function_ref<uint64_t(size_t)> sizeOf) {
  std::vector<WriteBatch> batches;
  for (size_t i = 0; i < count; ++i) {
    if (batches.empty() || batches.back().bytes >= batchSize)
      batches.push_back({i, i, 0});
    ++batches.back().end;
    batches.back().bytes += sizeOf(i);
  }
  return batches;
}

void placeChunks(const Chunks &chunks, uint64_t offset, std::vector<PlacedChunk> &placed) {
  // One task should not write a whole table.
  constexpr size_t largestChunk = 4 * batchSize;
  for (const Buffer &chunk : chunks)
    for (Bytes rest = chunk.bytes(); !rest.empty();) {
      size_t size = std::min(rest.size(), largestChunk);
      placed.push_back({std::exchange(offset, offset + size), rest.first(size)});
      rest = rest.subspan(size);
    }
}

void writeBatch(std::span<const PlacedChunk> chunks, WriteBatch batch, WriteGatherer &gatherer,
                FileRegion out) {
  for (const PlacedChunk &chunk : chunks.first(batch.end).subspan(batch.begin))
    gatherer.write(out, chunk.offset, chunk.bytes);
  gatherer.flush(out);
}

void writeChunks(const Workers &workers, const Chunks &chunks, FileRegion out) {
  std::vector<PlacedChunk> placed;
  placeChunks(chunks, 0, placed);
  auto batches = batchWrites(placed.size(), [&](size_t i) { return placed[i].bytes.size(); });
  workers.forEachWith<WriteGatherer>(batches.size(), [&](size_t i, WriteGatherer &gatherer) {
    writeBatch(placed, batches[i], gatherer, out);
  });
}

} // namespace dsymkit
