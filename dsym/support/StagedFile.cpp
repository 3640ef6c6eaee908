#include "support/StagedFile.h"

#include "support/Error.h"
#include "support/Platform.h"

#include "llvm/Support/Errno.h"
#include "llvm/Support/Path.h"

#include <unistd.h>

namespace dsymkit {
namespace fs = llvm::sys::fs;
namespace {

fs::TempFile createBeside(const std::string &neighbour) {
  llvm::SmallString<256> model = llvm::sys::path::parent_path(neighbour);
  llvm::sys::path::append(model, ".dsymkit-%%%%%%%%%%.tmp");
  return withContext("cannot write '" + neighbour + "'",
                     [&] { return unwrap(fs::TempFile::create(model)); });
}

} // namespace

StagedFile::StagedFile(const std::string &neighbour)
    : name(neighbour), file(createBeside(neighbour)) {}

StagedFile::~StagedFile() {
  if (!committed)
    consumeError(file.discard());
}

void StagedFile::reserve(uint64_t offset, uint64_t size) const {
  preallocate(file.FD, offset, size);
  check(fs::resize_file(file.FD, offset + size), "cannot write '" + name + "'");
}

void StagedFile::write(uint64_t offset, Bytes bytes) const {
  constexpr size_t largestWrite = size_t(1) << 30; // macOS refuses 2 GiB at once
  while (!bytes.empty()) {
    ssize_t written = llvm::sys::RetryAfterSignal(-1, pwrite, file.FD, bytes.data(),
                                                  std::min(bytes.size(), largestWrite), offset);
    if (written < 0)
      check(llvm::errnoAsErrorCode(), "cannot write '" + name + "'");
    bytes = bytes.subspan(written);
    offset += written;
  }
}

void StagedFile::writeLike(const fs::file_status &original,
                           llvm::function_ref<void()> write) const {
  constexpr StringRef action = "cannot keep the file's permissions";
  fs::perms permissions = original.permissions();
  check(fs::setPermissions(file.FD, fs::owner_read | fs::owner_write), action);
  write();
  // Only root may give a file away. That is harmless, unless the file runs as its owner or group.
  if (fchown(file.FD, -1, original.getGroup()) != 0 && (permissions & fs::set_gid_on_exe))
    check(llvm::errnoAsErrorCode(), action);
  if (fchown(file.FD, original.getUser(), -1) != 0 && (permissions & fs::set_uid_on_exe))
    check(llvm::errnoAsErrorCode(), action);
  check(fs::setPermissions(file.FD, permissions), action);
}

void StagedFile::commit(const std::string &target) {
  committed = true;
  withContext("cannot write '" + target + "'", [&] { check(file.keep(target)); });
}

} // namespace dsymkit
