// The one way in which a file is written. The verifier compiles it too: see its CMakeLists.txt.
#pragma once

#include "fs/Cleanup.h"
#include "fs/Descriptor.h"
#include "fs/SystemCalls.h"
#include "support/Bytes.h"

#include "llvm/Support/FileSystem.h"

namespace dsymkit {

/// What is at stake when a file is put in place.
enum class FileRole : uint8_t {
  /// It can be made again, so it is not flushed to the disk. It may not replace an input.
  Output,
  /// Its source is about to go, so it is on the disk, under its name, when commit() returns.
  OnlyCopy,
  /// It replaces the input that it was made from, and is on the disk before it does.
  InPlace,
};

/// An output file under a temporary name. Unless it is committed, it is removed again, on a
/// catchable signal too, and whatever was at its target stays as it was.
///
/// A target that is a symbolic link stays one, and the file that it leads to is replaced. A file
/// that is replaced keeps its permissions and attributes. A device, a pipe, /dev/stdout and `-` get
/// a copy of the bytes.
class StagedFile {
public:
  /// Errors call the file `name`, if that is given.
  explicit StagedFile(const std::string &target, const std::string &name = "",
                      FileRole role = FileRole::Output);

  /// With symbolic links followed.
  const std::string &targetPath() const { return target; }
  const std::string &temporaryPath() const { return scratch->path(); }

  /// Makes the file end at `offset + size`. Bytes that are never written read as zero.
  void reserve(uint64_t offset, uint64_t size) const;
  /// Thread-safe. A failure is a ResourceError.
  void write(uint64_t offset, Bytes bytes) const;
  /// Has `write` fill the file in, and gives it the permissions and attributes of `original`.
  void writeLike(const std::string &original, Likeness likeness,
                 llvm::function_ref<void()> write) const;
  /// Likewise, for the run's one new version of the input `original`. If another name of that file
  /// has had its turn, this becomes a hard link to the result, and `write` is not called.
  void rewrite(const std::string &original, llvm::function_ref<void()> write) const;
  /// Makes this another name of the file `existing`. False if the two cannot be linked.
  bool linkTo(const std::string &existing) const;
  /// Whether one of those three has given the file its permissions.
  bool hasPermissions() const { return arePermissionsSet; }
  /// What rewrite() has found at `original`.
  const std::optional<llvm::sys::fs::file_status> &rewritten() const { return rewrittenStatus; }

  /// Ends the writing, and gives the descriptor back. commit() does so too.
  void close();
  /// Throws if an input has changed or would be lost: see InputWatch.h. commit() does so too.
  void checkTarget() const;
  /// Puts the file in place.
  void commit();

private:
  void copyToStream() const;
  void overwriteTarget();
  void flushFoldersAbove() const;

  std::string action;
  std::string target;
  FileRole role;
  bool isStream = false;
  /// If the target names one of our own descriptors.
  std::optional<int> targetDescriptor;
  bool replacesFile = false;
  mutable bool arePermissionsSet = false;
  mutable std::optional<llvm::sys::fs::file_status> rewrittenStatus;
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

/// Gives a file or folder the mode and the attributes of `model`, and its owner as far as we may.
void copyPermissions(const std::string &model, const std::string &path, Likeness likeness,
                     const Twine &action);

/// Waits until a folder's names are on the disk. Returns 0, or -1 with errno.
int flushFolder(const std::string &folder);

} // namespace dsymkit
