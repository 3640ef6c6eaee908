// Where a dSYM bundle keeps its files.
#pragma once

#include "fs/FileTree.h"

#include "llvm/ADT/StringSet.h"

namespace dsymkit {

/// The folder of the Mach-O files, under Contents.
constexpr StringRef dwarfFolder = "/Resources/DWARF";

/// Whether the bytes start as a thin or a universal Mach-O file does.
bool isMachO(Bytes file);

std::string dwarfFileOf(StringRef bundle, StringRef binaryName);

/// Whether a folder is a dSYM bundle, by its name or by what it holds.
bool isDsymBundle(const std::string &folder);

/// The binaries that a bundle's Contents folder describes, in order.
std::vector<std::string> binaryNamesIn(const std::string &contents);

/// The paths of a bundle's Mach-O files, in order. Throws if it has none.
std::vector<std::string> dwarfFilesIn(const std::string &bundle);

struct FolderContents {
  std::vector<std::string> dsyms;
  /// Symbolic links to dSYMs. No other link is followed.
  std::vector<std::string> linkedDsyms;
  /// Those outside the dSYMs.
  std::vector<std::string> files;
};

/// Adds all that is below `folder`, except for the folder `skipped` and what unzip leaves.
void searchFolder(const std::string &folder, FolderContents &found, StringRef skipped = "");

/// Whether a link of these binaries could have written `path`, which is under Contents. A file that
/// does not name its binary may belong to any in the bundle.
bool isWrittenByLink(StringRef path, const llvm::StringSet<> &binaryNames, bool holdsOtherBinaries);

} // namespace dsymkit
