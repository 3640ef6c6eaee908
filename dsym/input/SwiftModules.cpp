#include "input/SwiftModules.h"

#include "macho/ObjectStore.h"

#include "llvm/Support/Alignment.h"

namespace dsymkit {

Buffer readSwiftModules(const DebugMap &map, const InputOptions &options,
                        Diagnostics &diagnostics) {
  Buffer section;
  for (const MapEntry &entry : map.entries) {
    if (entry.type != macho::N_AST)
      continue;
    try {
      MappedFile file(entry.path);
      if (options.checksSwiftModuleTimestamps && entry.timestamp != 0 &&
          entry.timestamp != file.modificationTime())
        fail(describeStaleTime(file.modificationTime(), entry.timestamp));
      section.zeros(
          llvm::offsetToAlignment(section.size(), llvm::Align(1 << swiftAstAlignmentLog2)));
      section.append(file.bytes());
    } catch (const Error &error) {
      diagnostics.warning(entry.path + ": skipped this Swift module: " + error.what());
    }
  }
  return section;
}

} // namespace dsymkit
