// The one way in which a file is written. It needs only Cleanup.cpp, Error.cpp, InputWatch.cpp and
// Platform.cpp from this folder, and LLVM's Support library.
#pragma once

#include "fs/Cleanup.h"
#include "fs/Descriptor.h"
#include "support/Bytes.h"

#include "llvm/Support/FileSystem.h"

namespace dsymkit {

/// An output file under a temporary name. Unless it is committed, it is removed again, on a
/// catchable signal too, and whatever was at its target stays as it was.
///
/// A target that is a symbolic link stays one, and the file that it leads to is replaced. A file
/// that is replaced keeps its mode. A device, a pipe, /dev/stdout and `-` get a copy of the bytes.
class StagedFile {
public:
  /// Errors call the file `name`, if that is given.
  explicit StagedFile(const std::string &target, const std::string &name = "");

  /// With symbolic links followed.
  const std::string &targetPath() const { return target; }
  const std::string &temporaryPath() const { return scratch->path(); }

  /// Makes the file end at `offset + size`. Bytes that are never written read as zero.
  void reserve(uint64_t offset, uint64_t size) const;
  /// Thread-safe. A failure is a ResourceError.
  void write(uint64_t offset, Bytes bytes) const;
  /// Has `write` fill the file in as a new version of the input `original`. It gets that file's
  /// owner and mode, and may replace it.
  void writeLike(const llvm::sys::fs::file_status &original,
                 llvm::function_ref<void()> write) const;
  bool hasOriginal() const { return originalId.has_value(); }

  /// Ends the writing, and gives the descriptor back. commit() does so too.
  void close();
  /// Puts the file in place, unless an input has changed or would be lost: see InputWatch.h.
  void commit();

private:
  void copyToStream() const;

  std::string action;
  std::string target;
  bool isStream = false;
  /// If the target names one of our own descriptors.
  std::optional<int> targetDescriptor;
  std::optional<llvm::sys::fs::file_status> replaced;
  mutable std::optional<llvm::sys::fs::UniqueID> originalId;
  std::optional<ScratchPath> scratch;
  Descriptor file;
};

/// The part of an output file from some offset on: a slice, or a section.
struct FileRegion {
  const StagedFile *file = nullptr;
  uint64_t start = 0;

  FileRegion from(uint64_t offset) const { return {file, start + offset}; }
  void reserve(uint64_t size) const { file->reserve(start, size); }
  void write(uint64_t offset, Bytes bytes) const { file->write(start + offset, bytes); }
};

/// Where `path` leads if it is a symbolic link. Nothing need be there.
std::string followLinks(const std::string &path);

/// Gives a file or folder the mode of `model`, and its owner as far as we may.
void copyPermissions(const llvm::sys::fs::file_status &model, const std::string &path,
                     const Twine &action);

} // namespace dsymkit
