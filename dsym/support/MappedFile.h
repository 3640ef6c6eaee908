#pragma once

#include "support/Bytes.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

namespace dsymkit {

/// A read-only input file.
class MappedFile {
public:
  /// Throws the bare cause: the caller says what the file was wanted for.
  explicit MappedFile(const std::string &path);

  Bytes bytes() const { return asBytes(buffer->getBuffer()); }
  llvm::MemoryBufferRef reference() const { return buffer->getMemBufferRef(); }
  const llvm::sys::fs::file_status &status() const { return fileStatus; }
  uint64_t modificationTime() const;

  /// Gives back the memory that reading `part` took. Its bytes stay readable.
  void release(Bytes part) const;

private:
  llvm::sys::fs::file_status fileStatus;
  std::unique_ptr<llvm::MemoryBuffer> buffer;
};

} // namespace dsymkit
