#include "fs/FileChunks.h"

namespace dsymkit {

uint64_t placeChunk(Bytes bytes, uint64_t offset, std::vector<FileChunk> &placed) {
  while (!bytes.empty()) {
    size_t size = std::min(bytes.size(), 4 * writeBatchSize);
    placed.push_back({std::exchange(offset, offset + size), bytes.first(size)});
    bytes = bytes.subspan(size);
  }
  return offset;
}

void placeChunks(const Chunks &chunks, uint64_t offset, std::vector<FileChunk> &placed) {
  for (const Buffer &chunk : chunks)
    offset = placeChunk(chunk.bytes(), offset, placed);
}

std::vector<ChunkBatch> batchChunks(std::span<const FileChunk> chunks) {
  std::vector<ChunkBatch> batches;
  for (size_t first = 0, last = 1; first < chunks.size(); first = last++) {
    while (last < chunks.size() && chunks[last].end() - chunks[first].offset <= writeBatchSize)
      ++last;
    batches.push_back(chunks.subspan(first, last - first));
  }
  return batches;
}

void writeBatch(ChunkBatch batch, Buffer &scratch, FileRegion out) {
  if (batch.size() == 1)
    return out.write(batch[0].offset, batch[0].bytes);
  scratch.clear();
  for (FileChunk chunk : batch) {
    assert(chunk.offset >= batch[0].offset + scratch.size() && "chunks are in order");
    scratch.zeros(chunk.offset - batch[0].offset - scratch.size());
    scratch.append(chunk.bytes);
  }
  out.write(batch[0].offset, scratch.bytes());
}

void writeChunks(const Workers &workers, std::span<const FileChunk> chunks, FileRegion out) {
  std::vector<ChunkBatch> batches = batchChunks(chunks);
  workers.forEachWith<Buffer>(
      batches.size(), [&](size_t i, Buffer &scratch) { writeBatch(batches[i], scratch, out); });
}

} // namespace dsymkit
