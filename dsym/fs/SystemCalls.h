// The calls on files that differ between Linux and macOS.
#pragma once

#include "support/Error.h"

namespace dsymkit {

/// Waits until an open file or folder is on the disk, and not only in the disk's cache. Returns 0,
/// or -1 with errno. A file system that has no such call counts as done.
int flushToDisk(int file);

/// What a new file is to the file that it takes its permissions and attributes from.
enum class Likeness : uint8_t {
  /// It takes that file's place, so to lose an attribute is an Error.
  Replacement,
  /// It stands elsewhere, perhaps on a file system that cannot hold every attribute.
  Copy,
  /// Like a copy, but it is never run, so it takes only the right to read and to write.
  DebugFile,
};

/// Gives `to` the extended attributes, the capabilities and the ACL of `from`, and takes away an
/// ACL that it has inherited. False if `to` is no replacement and could not get the ACL.
bool copyAttributes(const std::string &from, const std::string &to, Likeness likeness,
                    const Twine &action);

/// Visits the names in an open folder. It allocates nothing, so a signal handler may call it.
void forEachName(int folder, llvm::function_ref<void(const char *)> visit);

} // namespace dsymkit
