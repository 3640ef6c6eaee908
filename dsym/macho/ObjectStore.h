#pragma once

#include "fs/MappedFile.h"
#include "macho/DebugMap.h"

#include "llvm/ADT/StringMap.h"

namespace dsymkit {

/// The bytes of one object, which may be part of a larger file.
struct ObjectBytes {
  const MappedFile *file = nullptr;
  Bytes bytes;

  void release() const {
    if (file)
      file->release(bytes);
  }
};

/// Finds the objects that a debug map names: plain files, slices, and members of archives, also
/// thin ones. Each file is mapped once and each archive indexed once. Thread-safe.
class ObjectStore {
public:
  ObjectStore(Architecture architecture, bool checksTimestamps);
  ObjectStore(const ObjectStore &) = delete;
  ObjectStore &operator=(const ObjectStore &) = delete;
  ~ObjectStore();

  /// `symbols` tell apart archive members that share a name and a time.
  ObjectBytes find(const MapEntry &entry, std::span<const MapSymbol> symbols, Warnings &warnings);

private:
  struct File;
  File &open(StringRef path);
  ObjectBytes findFile(StringRef path, uint64_t time, Warnings &warnings);

  Architecture architecture;
  bool checksTimestamps;
  std::mutex mutex;
  llvm::StringMap<std::unique_ptr<File>> files;
};

std::string describeStaleTime(uint64_t actual, uint64_t expected);

} // namespace dsymkit
