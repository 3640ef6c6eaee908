// The kernel's cost of a write is mostly for the call and for the pages that it fills in part. A
// shard has a dozen small contributions, so neighbours in the file are written together.
#pragma once

#include "fs/StagedFile.h"
#include "index/Entry.h"
#include "support/Workers.h"

namespace dsymkit {

/// Joins small writes that follow each other. One task uses it at a time.
class WriteGatherer {
public:
  void write(FileRegion out, uint64_t offset, Bytes bytes);
  /// Ends a task.
  void flush(FileRegion out);

private:
  uint64_t start = 0;
  Buffer gathered;
};

/// Neighbouring items that make one task.
struct WriteBatch {
  size_t begin, end;
  uint64_t bytes;
};
std::vector<WriteBatch> batchWrites(size_t count, llvm::function_ref<uint64_t(size_t)> sizeOf);

struct PlacedChunk {
  uint64_t offset;
  Bytes bytes;
};
void placeChunks(const Chunks &chunks, uint64_t offset, std::vector<PlacedChunk> &placed);
void writeBatch(std::span<const PlacedChunk> chunks, WriteBatch batch, WriteGatherer &gatherer,
                FileRegion out);

void writeChunks(const Workers &workers, const Chunks &chunks, FileRegion out);

} // namespace dsymkit
