#pragma once

#include "cli/LinkOptions.h"
#include "fs/MappedFile.h"

#include "llvm/Support/Allocator.h"

#include <deque>

namespace dsymkit {

/// A file to link: a binary, or a debug map in YAML.
class LinkInput {
public:
  LinkInput(const std::string &path, const LinkOptions &options);

  /// One for each architecture that is wanted.
  std::vector<DebugMap> &maps() { return debugMaps; }

private:
  void readBinary(const std::string &path, const LinkOptions &options);
  void readYaml(const std::string &path, const LinkOptions &options);
  std::span<const MachOFile> open(const std::string &path);

  std::deque<MappedFile> files;
  std::deque<std::vector<MachOFile>> slices;
  std::deque<Binary> binaries;
  llvm::BumpPtrAllocator names;
  std::vector<DebugMap> debugMaps;
};

bool isWanted(Architecture architecture, const LinkOptions &options);

bool isXcodeArchive(const std::string &path);

/// The files that an argument stands for: itself, a bundle's executable, or a dSYM's DWARF files.
std::vector<std::string> filesOf(const std::string &argument);

} // namespace dsymkit
