// Opens a file and lists the images in it: itself, its universal slices or its archive members.
#pragma once

#include "input/image.h"

#include <functional>

namespace dsymkit::verify {

struct Slice {
  std::string arch;
  std::string member; // in a static archive
  std::string id;     // the UUID or build id, if there is one
  /// Empty for LLVM bitcode, and for an archive member that is no object. Throws InputError.
  std::function<Image()> load;
};

/// Throws InputError if the file is unreadable, or is not ELF, Mach-O, bitcode or an archive.
std::vector<Slice> openContainer(const std::string &path);

/// Whether the file's first bytes are those of something that openContainer takes.
bool looksLikeContainer(const std::string &path);

} // namespace dsymkit::verify
