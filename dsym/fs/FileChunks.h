// The kernel's cost of a write is mostly for the call and for the pages that it fills in part. So
// neighbours in a file are written together.

#pragma once

#include "fs/StagedFile.h"
#include "support/Buffer.h"
#include "support/Workers.h"

namespace dsymkit {

/// So many bytes stay in cache between our copy and the kernel's.
constexpr size_t writeBatchSize = 256 << 10;

/// Bytes at their offset in a file.
struct FileChunk {
  uint64_t offset;
  Bytes bytes;

  uint64_t end() const { return offset + bytes.size(); }
};
using ChunkBatch = std::span<const FileChunk>;

/// Lists `bytes` at `offset`, cut so that no task writes a whole large section. Returns their end.
uint64_t placeChunk(Bytes bytes, uint64_t offset, std::vector<FileChunk> &placed);
void placeChunks(const Chunks &chunks, uint64_t offset, std::vector<FileChunk> &placed);

// Below, the chunks are in order, and the gaps between them may get zeros.

std::vector<ChunkBatch> batchChunks(std::span<const FileChunk> chunks);
void writeBatch(ChunkBatch batch, Buffer &scratch, FileRegion out);
/// Both of those, with a task for each batch.
void writeChunks(const Workers &workers, std::span<const FileChunk> chunks, FileRegion out);

} // namespace dsymkit
