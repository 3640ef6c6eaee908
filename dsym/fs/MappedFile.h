#pragma once

#include "support/Bytes.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

namespace dsymkit {

/// A read-only input file. Its bytes keep their address, and it holds no descriptor. If the file
/// changes meanwhile, no output is committed: see InputWatch.h.
class MappedFile {
public:
  /// An Error has the bare cause: the caller says what the file was wanted for.
  explicit MappedFile(const std::string &path);

  Bytes bytes() const { return {storage.get(), size_t(fileStatus.getSize())}; }
  llvm::MemoryBufferRef reference() const { return {asText(bytes()), path}; }
  const llvm::sys::fs::file_status &status() const { return fileStatus; }
  uint64_t modificationTime() const;

  /// Gives back the memory that reading `part` took. Its bytes stay readable, for all threads.
  void release(Bytes part) const;

private:
  struct Deleter {
    /// 0 for a file that was read into the heap.
    size_t mappedSize;
    void operator()(uint8_t *start) const;
  };

  bool map(int file);
  void read(int file);

  std::string path;
  llvm::sys::fs::file_status fileStatus;
  std::unique_ptr<uint8_t, Deleter> storage{nullptr, Deleter{0}};
};

} // namespace dsymkit
