#pragma once

#include "support/StagedFile.h"

#include <list>
#include <string>
#include <vector>

namespace dsymkit {

/// The files of a dSYM bundle, or the one of a flat dSYM. All are written in full beside the
/// target before the first is renamed into it, so a failure leaves an earlier dSYM as it was.
/// Other files in an existing bundle, such as debugger scripts, stay.
class BundleOutput {
public:
  /// A flat `target` is the DWARF file itself, or `-` for standard output.
  BundleOutput(const std::string &target, bool isFlat);

  /// The Mach-O file for the binary that has this file name.
  const StagedFile &stageDwarf(llvm::StringRef binaryName);
  /// A file under Contents/. A flat dSYM has no place for it, and ignores it.
  void add(const std::string &path, llvm::function_ref<void(const StagedFile &)> write);
  /// Copies all of another bundle but its Mach-O files.
  void addOtherFilesOf(const std::string &bundle);

  void commit();

private:
  struct Staged {
    Staged(std::string target, const std::string &neighbour)
        : target(std::move(target)), file(neighbour) {}

    std::string target;
    StagedFile file;
  };

  std::string target;
  bool isFlat;
  std::string neighbour;
  std::list<Staged> files;
};

/// The Mach-O files in a dSYM bundle, in order of name.
std::vector<std::string> dwarfFilesIn(const std::string &bundle);

/// `path` without the slashes that a shell's completion leaves after a folder.
std::string withoutTrailingSlashes(llvm::StringRef path);

} // namespace dsymkit
