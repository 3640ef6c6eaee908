// Opens a file and lists the images in it: itself, its universal slices or its archive members.
#pragma once

#include "input/Image.h"

#include <functional>

namespace dsymkit::verify {

/// A program's .gnu_debuglink: the name and the checksum of its debug file.
struct DebugLink {
  std::string name;
  uint32_t checksum = 0;
};

/// The file to which dwz has moved the DIEs and strings that several programs have in common.
struct SharedLink {
  std::string path;
  std::string id;
};

struct Slice {
  std::string arch;
  std::string member; // in a static archive
  std::string id;     // the UUID or build id, if there is one
  bool isLinked = false;
  bool isMachO = false;
  bool hasDwarf = false;
  bool hasCode = false;     // or describes a program that has
  bool hasSymbols = false;  // an ELF symbol table, which stripping removes
  bool isDebugFile = false; // describes a program, and does not hold its code
  std::optional<DebugLink> debugLink;
  std::optional<SharedLink> sharedLink;
  /// Empty for LLVM bitcode, and for an archive member that is no object. Throws InputError.
  std::function<Image(Depth)> load;
};

/// Throws OpenError, or InputError if the file is damaged or is not ELF, Mach-O, bitcode or an
/// archive.
std::vector<Slice> openContainer(const std::string &path);

/// Calls `visit` with the contents of a file. Throws OpenError.
void withContents(const std::string &path, const std::function<void(std::string_view)> &visit);

/// The checksum of a file, as a debug link has it.
uint32_t checksumOf(const std::string &path);

/// Whether the file's first bytes are those of something that openContainer takes.
bool looksLikeContainer(const std::string &path);

} // namespace dsymkit::verify
