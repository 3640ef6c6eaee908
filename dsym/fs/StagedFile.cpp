#include "fs/StagedFile.h"

#include "fs/HardLinks.h"
#include "fs/InputWatch.h"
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

void copyPermissions(const std::string &modelPath, const std::string &path, Likeness likeness,
                     const Twine &action) {
  fs::file_status model;
  std::error_code code = fs::status(modelPath, model);
  if (code == std::errc::no_such_file_or_directory)
    return; // it has gone during the run, and the new file stays private
  check(code, action);
  fs::perms permissions = model.permissions();
  if (likeness == Likeness::DebugFile)
    permissions &= fs::all_read | fs::all_write;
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
  // Capabilities come after the owner, because a new owner clears them. With an ACL, the group's
  // bits are the most that anyone in the list may do, and without it they would be the group's own.
  if (!copyAttributes(modelPath, path, likeness, action))
    permissions &= ~fs::group_all;
  // A file system without modes shows the same for every file, and may refuse to set it.
  check(fs::status(path, now), action);
  if (now.permissions() != permissions)
    check(fs::setPermissions(path, permissions), action + ": cannot keep its mode");
}

int flushFolder(const std::string &folder) {
  Descriptor opened(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (opened < 0)
    return errno == EACCES ? 0
                           : -1; // one may have the right to pass through it, and not to read it
  return flushToDisk(opened);
}

StagedFile::StagedFile(const std::string &path, const std::string &name, FileRole role)
    : action("cannot write '" + (name.empty() ? path : name) + "'"), target(followLinks(path)),
      role(role), targetDescriptor(descriptorNamedBy(target)) {
  fs::file_status existing;
  std::error_code code = targetDescriptor ? std::error_code() : fs::status(path, existing);
  if (code != std::errc::no_such_file_or_directory || path.empty())
    check(code, action);
  if (fs::is_directory(existing))
    fail(action + ": it is a folder");
  replacesFile = fs::is_regular_file(existing);
  isStream = targetDescriptor || fs::is_other(existing);
  if (isStream && !targetDescriptor)
    target = path;

  // A rename is one step only within a file system, so the file goes beside its target.
  std::string folder = isStream ? systemScratchFolder() : parent_path(target).str();
  mode_t mode = isStream || replacesFile ? 0600 : 0666;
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

void StagedFile::writeLike(const std::string &original, Likeness likeness,
                           llvm::function_ref<void()> write) const {
  arePermissionsSet = true;
  // The original may be private. Its mode comes last, because a write clears the set-id bits.
  std::ignore = fs::setPermissions(file, fs::owner_read | fs::owner_write);
  write();
  if (!isStream)
    copyPermissions(original, temporaryPath(), likeness, action);
}

void StagedFile::rewrite(const std::string &original, llvm::function_ref<void()> write) const {
  if (std::optional<std::string> earlier = newVersionOf(original); earlier && linkTo(*earlier)) {
    watchInput(original);
    return;
  }
  check(fs::status(original, rewrittenStatus.emplace()), "cannot read '" + original + "'");
  writeLike(original, role == FileRole::InPlace ? Likeness::Replacement : Likeness::Copy, write);
}

bool StagedFile::linkTo(const std::string &existing) const try {
  if (isStream)
    return false;
  std::string source = followLinks(existing);
  ScratchPath linked(parent_path(temporaryPath()), action,
                     [&](const char *fresh) { return link(source.c_str(), fresh); });
  check(fs::rename(linked.path(), temporaryPath()), action);
  return arePermissionsSet = true;
} catch (const Error &) {
  return false; // the two are on different mounts, or the file system has no hard links
}

void StagedFile::close() {
  if (file >= 0 && role != FileRole::Output && !isStream)
    checkCall(flushToDisk(file), action);
  checkCall(file.close(), action);
}

void StagedFile::checkTarget() const {
  if (isScratch(target))
    return;
  checkInputsUnchanged();
  if (role == FileRole::InPlace)
    checkStillThere(target);
  else if (targetDescriptor)
    refuseIfLinkedToInput("/dev/fd/" + std::to_string(*targetDescriptor));
  else
    refuseIfInput(target);
}

void StagedFile::commit() {
  close();
  checkTarget();
  if (isStream)
    return copyToStream();
  if (replacesFile && !arePermissionsSet)
    copyPermissions(target, temporaryPath(), Likeness::Replacement, action);
  SignalDelay delay;
  std::error_code code = fs::rename(temporaryPath(), target);
  if (code == std::errc::device_or_resource_busy)
    return overwriteTarget();
  check(code, action);
  if (role == FileRole::OnlyCopy && !isScratch(target))
    flushFoldersAbove();
  if (rewrittenStatus)
    recordNewVersion(*rewrittenStatus, target);
}

/// Any of them may be new.
void StagedFile::flushFoldersAbove() const {
  llvm::SmallString<256> real;
  check(fs::real_path(target, real), action);
  for (StringRef folder = parent_path(real); !folder.empty(); folder = parent_path(folder)) {
    if (fs::access(folder, fs::AccessMode::Write))
      return;
    checkCall(flushFolder(folder.str()), action);
  }
}

/// A file that is mounted on its own, as into a container, cannot be renamed over.
void StagedFile::overwriteTarget() {
  if (role != FileRole::InPlace)
    refuseIfLinkedToInput(target);
  // Until the target is whole again, the scratch file is the only copy.
  std::string copy = temporaryPath();
  try {
    copyToStream();
    if (role == FileRole::InPlace) // a write clears capabilities and set-id bits
      copyPermissions(copy, target, Likeness::Replacement, action);
  } catch (...) {
    if (role != FileRole::InPlace)
      throw;
    scratch->keep();
    rethrowWithContext("the new contents are in '" + copy + "'");
  }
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
  if (role != FileRole::Output && !isStream)
    checkCall(flushToDisk(stream), action);
  checkCall(stream.close(), action);
}

} // namespace dsymkit
