#pragma once

#include "support/Bytes.h"

#include "llvm/Support/FileSystem.h"

namespace dsymkit {

/// An output file under a temporary name. Unless it is committed, it is removed again, on a
/// catchable signal too, and whatever was at its target stays as it was.
class StagedFile {
public:
  /// Creates the file next to `neighbour`, which also names it in errors.
  explicit StagedFile(const std::string &neighbour);
  StagedFile(const StagedFile &) = delete;
  StagedFile &operator=(const StagedFile &) = delete;
  ~StagedFile();

  const std::string &temporaryPath() const { return file.TmpName; }

  /// Makes the file end at `offset + size`. Bytes that are never written read as zero.
  void reserve(uint64_t offset, uint64_t size) const;
  /// Thread-safe.
  void write(uint64_t offset, Bytes bytes) const;
  /// Has `write` fill the file in, and gives it the owner and the permissions of `original`.
  void writeLike(const llvm::sys::fs::file_status &original,
                 llvm::function_ref<void()> write) const;
  void commit(const std::string &target);

private:
  std::string name;
  llvm::sys::fs::TempFile file;
  bool committed = false;
};

/// The part of an output file from some offset on: a slice, or a section.
struct FileRegion {
  const StagedFile *file = nullptr;
  uint64_t start = 0;

  FileRegion from(uint64_t offset) const { return {file, start + offset}; }
  void reserve(uint64_t size) const { file->reserve(start, size); }
  void write(uint64_t offset, Bytes bytes) const { file->write(start + offset, bytes); }
};

} // namespace dsymkit
