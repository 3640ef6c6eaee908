#include "fs/MappedFile.h"

#include "fs/Descriptor.h"
#include "fs/InputWatch.h"
#include "support/Error.h"
#include "support/Platform.h"

#include <atomic>
#include <fcntl.h>
#include <sys/mman.h>

namespace dsymkit {
namespace fs = llvm::sys::fs;
namespace {

/// A smaller file is read sooner than mapped.
constexpr size_t smallestMapping = 16 << 10;
/// Linux allows a process 65,530 mappings, and malloc and threads need some. Further files are
/// read.
constexpr size_t mostMappings = 60'000;
std::atomic<size_t> mappings = 0;

/// Without O_NONBLOCK, opening a pipe would wait for a writer.
int openToRead(const std::string &path) {
  return open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

} // namespace

MappedFile::MappedFile(const std::string &path) try : path(path) {
  Descriptor file(checkCall(openToRead(path), ""));
  check(fs::status(file, fileStatus), "");
  if (!fs::is_regular_file(fileStatus))
    fail("not a regular file");
  bool isMapped = map(file);
  watchInput(path, file, isMapped ? bytes() : Bytes());
  if (!isMapped)
    read(file);
} catch (const ResourceError &) {
  // No caller catches this one, to add the name.
  rethrowWithContext("cannot read '" + path + "'");
}

bool MappedFile::map(int file) {
  size_t size = fileStatus.getSize();
  if (size < smallestMapping || mappings >= mostMappings)
    return false;
  void *start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  if (start == MAP_FAILED)
    return false;
  ++mappings;
  storage = {static_cast<uint8_t *>(start), Deleter{size}};
  return true;
}

void MappedFile::read(int file) {
  size_t size = fileStatus.getSize();
  storage.reset(static_cast<uint8_t *>(std::malloc(std::max<size_t>(size, 1))));
  if (!storage)
    throw ResourceError("out of memory");
  for (llvm::MutableArrayRef rest(reinterpret_cast<char *>(storage.get()), size); !rest.empty();) {
    size_t count = unwrap(fs::readNativeFile(file, rest));
    if (count == 0)
      fail("it shrank while it was being read");
    rest = rest.drop_front(count);
  }
}

void MappedFile::Deleter::operator()(uint8_t *start) const {
  if (mappedSize == 0)
    return std::free(start);
  munmap(start, mappedSize);
  --mappings;
}

uint64_t MappedFile::modificationTime() const {
  return llvm::sys::toTimeT(fileStatus.getLastModificationTime());
}

void MappedFile::release(Bytes part) const {
  if (storage.get_deleter().mappedSize != 0 && !part.empty())
    releaseMappedPages(part);
}

} // namespace dsymkit
