#include "fs/StagedFile.h"

#include "fs/InputWatch.h"
#include "fs/StandardStreams.h"
#include "support/Platform.h"

#include "llvm/Support/Errno.h"
#include "llvm/Support/Path.h"

#include <climits>
#include <fcntl.h>
#include <poll.h>

namespace dsymkit {
namespace fs = llvm::sys::fs;
using llvm::sys::RetryAfterSignal;
using llvm::sys::path::parent_path;
namespace {

/// A path such as /dev/fd/1 stands for an open file, which may have no other name.
std::optional<int> descriptorNamedBy(StringRef path) {
  int number = 0;
  if (path == "-")
    return STDOUT_FILENO;
  if (llvm::sys::path::filename(path).getAsInteger(10, number) ||
      !fs::equivalent(parent_path(path), "/dev/fd"))
    return std::nullopt;
  return number;
}

void writeToStream(int stream, llvm::ArrayRef<char> bytes, const Twine &action) {
  while (!bytes.empty()) {
    ssize_t written = RetryAfterSignal(-1, ::write, stream, bytes.data(), bytes.size());
    pollfd room = {stream, POLLOUT, 0};
    if (written < 0 && errno == EAGAIN)
      poll(&room, 1, -1); // whoever opened it made it non-blocking
    else
      bytes = bytes.drop_front(checkCall(written, action));
  }
}

} // namespace

std::string followLinks(const std::string &path) {
  constexpr int mostLinks = 40; // as in Linux
  std::string current = path;
  for (int followed = 0; followed <= mostLinks; ++followed) {
    char text[PATH_MAX];
    ssize_t size = descriptorNamedBy(current) ? -1 : readlink(current.c_str(), text, sizeof text);
    if (size <= 0)
      return current;
    llvm::SmallString<256> next = text[0] == '/' ? "" : parent_path(current);
    llvm::sys::path::append(next, StringRef(text, size));
    current = next == "-" ? "./-" : next.str();
  }
  fail(make_error_code(std::errc::too_many_symbolic_link_levels), "cannot write '" + path + "'");
}

void copyPermissions(const fs::file_status &model, const std::string &path, const Twine &action) {
  fs::perms permissions = model.permissions();
  fs::file_status now;
  check(fs::status(path, now), action);
  // Only root may give a file away. That is harmless, unless the file runs as its owner or group.
  bool isFile = fs::is_regular_file(model);
  if (now.getGroup() != model.getGroup() && chown(path.c_str(), -1, model.getGroup()) != 0 &&
      isFile && (permissions & fs::set_gid_on_exe))
    checkCall(-1, action + ": cannot keep its group");
  if (now.getUser() != model.getUser() && chown(path.c_str(), model.getUser(), -1) != 0 && isFile &&
      (permissions & fs::set_uid_on_exe))
    checkCall(-1, action + ": cannot keep its owner");
  // A file system without modes shows the same for every file, and may refuse to set it.
  if (now.permissions() != permissions)
    check(fs::setPermissions(path, permissions), action + ": cannot keep its mode");
}

StagedFile::StagedFile(const std::string &path, const std::string &name)
    : action("cannot write '" + (name.empty() ? path : name) + "'"), target(followLinks(path)),
      targetDescriptor(descriptorNamedBy(target)) {
  fs::file_status existing;
  std::error_code code = targetDescriptor ? std::error_code() : fs::status(path, existing);
  if (code != std::errc::no_such_file_or_directory || path.empty())
    check(code, action);
  if (fs::is_directory(existing))
    fail(action + ": it is a folder");
  if (fs::is_regular_file(existing))
    replaced = existing;
  isStream = targetDescriptor || fs::is_other(existing);
  if (isStream && !targetDescriptor)
    target = path;

  // A rename is one step only within a file system, so the file goes beside its target.
  std::string folder = isStream ? systemScratchFolder() : parent_path(target).str();
  mode_t mode = isStream || replaced ? 0600 : 0666;
  scratch.emplace(folder, isStream ? action + " by way of '" + folder + "'" : action,
                  [&](const char *fresh) -> int {
                    int opened = open(fresh, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
                    return file = Descriptor(opened);
                  });
  if (file <= STDERR_FILENO)
    file = aboveStandardStreams(file, action);
}

void StagedFile::reserve(uint64_t offset, uint64_t size) const {
  preallocate(file, offset, size);
  if (std::error_code code = fs::resize_file(file, offset + size))
    throw ResourceError(action + ": " + code.message());
}

void StagedFile::write(uint64_t offset, Bytes bytes) const {
  constexpr size_t largestWrite = size_t(1) << 30; // macOS refuses 2 GiB at once
  while (!bytes.empty()) {
    ssize_t written = RetryAfterSignal(-1, pwrite, int(file), bytes.data(),
                                       std::min(bytes.size(), largestWrite), offset);
    if (written < 0)
      throw ResourceError(action + ": " + llvm::sys::StrError());
    bytes = bytes.subspan(written);
    offset += written;
  }
}

void StagedFile::writeLike(const fs::file_status &original,
                           llvm::function_ref<void()> write) const {
  originalId = original.getUniqueID();
  // The original may be private. Its mode comes last, because a write clears the set-id bits.
  std::ignore = fs::setPermissions(file, fs::owner_read | fs::owner_write);
  write();
  if (!isStream)
    copyPermissions(original, temporaryPath(), action);
}

void StagedFile::close() { checkCall(file.close(), action); }

void StagedFile::commit() {
  if (!isScratch(target)) {
    checkInputsUnchanged();
    std::string path = targetDescriptor ? "/dev/fd/" + std::to_string(*targetDescriptor) : target;
    if (fs::UniqueID id; !fs::getUniqueID(path, id) && id != originalId)
      refuseIfInput(path);
  }
  close();
  if (isStream)
    return copyToStream();
  if (replaced && !hasOriginal())
    copyPermissions(*replaced, temporaryPath(), action);
  SignalDelay delay;
  std::error_code code = fs::rename(temporaryPath(), target);
  // A file that is mounted on its own, as into a container, can only be overwritten.
  if (code == std::errc::device_or_resource_busy)
    return copyToStream();
  check(code, action);
}

void StagedFile::copyToStream() const {
  Descriptor source(checkCall(open(temporaryPath().c_str(), O_RDONLY), action));
  std::vector<char> block(256 << 10);
  Descriptor stream(checkCall(targetDescriptor
                                  ? dup(*targetDescriptor)
                                  : open(target.c_str(), O_WRONLY | O_TRUNC | O_NOCTTY),
                              action));
  while (size_t size = checkCall(read(source, block.data(), block.size()), action))
    writeToStream(stream, {block.data(), size}, action);
  checkCall(stream.close(), action);
}

} // namespace dsymkit
