#pragma once

#include "support/PrefixMap.h"

#include "llvm/Remarks/RemarkLinker.h"

namespace dsymkit {

/// The optimization remarks of a program's objects, sorted and without duplicates.
class RemarkFile {
public:
  /// The files that hold the remarks are looked for under `prependPath`.
  RemarkFile(StringRef prependPath, bool dropsThoseWithoutLocation);

  /// Takes an object's __remarks section, which names the file that holds its remarks.
  void add(StringRef section);
  bool empty() const { return linker.empty(); }

  std::string contents(bool asYaml, const PrefixMap &prefixMap) const;

private:
  std::string prependPath;
  llvm::remarks::RemarkLinker linker;
};

} // namespace dsymkit
