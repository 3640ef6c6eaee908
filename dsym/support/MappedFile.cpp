#include "support/MappedFile.h"

#include "support/Error.h"
#include "support/Platform.h"

namespace dsymkit {

MappedFile::MappedFile(const std::string &path) {
  if (std::error_code code = llvm::sys::fs::status(path, fileStatus))
    fail(code.message());
  // Opening a pipe or a device could block, or never reach an end.
  if (!llvm::sys::fs::is_regular_file(fileStatus))
    fail("not a regular file");
  auto opened = llvm::MemoryBuffer::getFile(path, /*IsText=*/false,
                                            /*RequiresNullTerminator=*/false);
  if (!opened)
    fail(opened.getError().message());
  buffer = std::move(*opened);
}

uint64_t MappedFile::modificationTime() const {
  return llvm::sys::toTimeT(fileStatus.getLastModificationTime());
}

void MappedFile::release(Bytes part) const {
  if (buffer->getBufferKind() == llvm::MemoryBuffer::MemoryBuffer_MMap)
    releaseMappedPages(part);
}

} // namespace dsymkit
