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

struct Slice {
  std::string arch;
  std::string member; // in a static archive
  std::string id;     // the UUID or build id, if there is one
  bool isLinked = false;
  bool hasDwarf = false;
  std::optional<DebugLink> debugLink;
  /// Empty for LLVM bitcode, and for an archive member that is no object. Throws InputError.
  std::function<Image(Depth)> load;
};

/// Throws InputError if the file is unreadable, or is not ELF, Mach-O, bitcode or an archive.
std::vector<Slice> openContainer(const std::string &path);

/// The checksum of a file, as a debug link has it.
uint32_t checksumOf(const std::string &path);

/// Whether the file's first bytes are those of something that openContainer takes.
bool looksLikeContainer(const std::string &path);

} // namespace dsymkit::verify
