#include "fs/InputWatch.h"

#include "fs/Cleanup.h"
#include "fs/Descriptor.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/BinaryFormat/MachO.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

#include <atomic>
#include <fcntl.h>
#include <mutex>
#include <sys/stat.h>

#ifdef __APPLE__
#define st_atim st_atimespec
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

namespace dsymkit {
namespace {

constexpr StringRef hasChangedText = "' changed while it was being read";

// A file's times move for a write, but also for touch, chmod or a new attribute, and a writer can
// put the modification time back. Only the bytes tell these apart. To hash all of them would slow a
// large link, so once the allowance is spent, a file that a link reads only in part gets only a
// sample of its blocks hashed.
constexpr uint64_t hashedBlockSize = 4096;
constexpr uint64_t sampledBlocks = 8;
constexpr uint64_t blockAllowance = 512;
std::atomic<uint64_t> hashedBlocks = 0;

using Identity = std::pair<uint64_t, uint64_t>;

Identity identityOf(const struct stat &status) { return {status.st_dev, status.st_ino}; }

bool operator==(timespec a, timespec b) { return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec; }

uint64_t blocksIn(const struct stat &status) {
  return llvm::divideCeil(status.st_size, hashedBlockSize);
}

/// Whether it is an archive, or Mach-O but no dSYM. The first slice speaks for a universal file.
bool isLinkInput(int file) {
  using namespace llvm::MachO;
  using namespace llvm::support::endian;
  char head[24] = {};
  std::ignore = pread(file, head, sizeof head, 0);
  if (uint32_t magic = read32be(head); magic == FAT_MAGIC || magic == FAT_MAGIC_64)
    std::ignore = pread(file, head, sizeof head,
                        magic == FAT_MAGIC ? read32be(head + 16) : read64be(head + 16));
  bool isMachO = read32le(head) == MH_MAGIC || read32le(head) == MH_MAGIC_64;
  return isMachO ? read32le(head + 12) != MH_DSYM : StringRef(head, 8) == "!<arch>\n";
}

/// Hashes `count` of a file's `total` blocks, evenly spread.
std::optional<uint64_t> hashBlocks(int file, uint64_t count, uint64_t total) {
  uint64_t hash = 0;
  uint8_t block[16 * hashedBlockSize];
  uint64_t step = count == total ? sizeof block / hashedBlockSize : 1;
  for (uint64_t number = 0; number < count; number += step) {
    uint64_t offset = number * (total - 1) / std::max<uint64_t>(count - 1, 1) * hashedBlockSize;
    ssize_t size = pread(file, block, step * hashedBlockSize, offset);
    if (size < 0)
      return std::nullopt;
    hash = std::rotl(hash, 1) ^ (llvm::xxh3_64bits({block, size_t(size)}) * (2 * number + 1));
  }
  return hash;
}

int openToHash(const char *path) { return open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC); }

/// Its methods allocate nothing, for the crash handler's sake.
struct Input {
  std::string path;
  struct stat status;
  Bytes mapping;
  uint64_t hashedCount = 0;
  std::optional<uint64_t> hash{};
  const Input *previous = nullptr;
  /// The record before this one of the same file, perhaps under another name.
  const Input *sameFile = nullptr;

  bool hasChanged() const {
    struct stat now;
    return stat(path.c_str(), &now) == 0 && identityOf(now) == identityOf(status) &&
           hasOtherBytes(path.c_str(), now);
  }

  bool hasOtherBytes(const char *name, const struct stat &now) const {
    if (now.st_size != status.st_size)
      return true;
    if (now.st_mtim == status.st_mtim && now.st_ctim == status.st_ctim)
      return false;
    // A sample cannot clear a file that was written to. touch, unlike a write, sets both times.
    // They also agree after a write in the same tick of the clock as our own read.
    bool wasTouched = now.st_mtim == now.st_atim && now.st_atim != status.st_atim;
    bool wasWritten = now.st_mtim != status.st_mtim && !wasTouched;
    return (wasWritten && isSampled()) || hasOtherHash(Descriptor(openToHash(name)));
  }

  bool isSampled() const { return hashedCount < blocksIn(status); }

  bool hasOtherHash(int file) const {
    return !hash || hash != hashBlocks(file, hashedCount, blocksIn(status));
  }
};

// A list that only grows, at its head, so that a signal handler can walk it without a lock.
std::atomic<const Input *> newest = nullptr;
std::atomic<const Input *> newestChecked = nullptr;
std::mutex mutex;
llvm::DenseMap<Identity, const Input *> byIdentity;

template <typename Test> const Input *findUnchecked(const Input *from, Test test) {
  for (const Input *input = from, *end = newestChecked; input != end; input = input->previous)
    if (test(*input))
      return input;
  return nullptr;
}

bool explainCrash(const void *address) {
  auto blame = [](StringRef cause, auto test) {
    const Input *input = findUnchecked(newest, test);
    if (input)
      for (StringRef text : {StringRef("error: '"), StringRef(input->path), cause, StringRef("\n")})
        std::ignore = write(STDERR_FILENO, text.data(), text.size());
    return input != nullptr;
  };
  return blame(hasChangedText, std::mem_fn(&Input::hasChanged)) ||
         blame("' could not be read to its end", [&](const Input &input) {
           return uintptr_t(address) - uintptr_t(input.mapping.data()) < input.mapping.size();
         });
}

std::string describeChangedInput() {
  const Input *changed = findUnchecked(newest, std::mem_fn(&Input::hasChanged));
  return changed ? ("'" + changed->path + hasChangedText).str() : "";
}

void markAllChecked() {
  newestChecked = newest.load();
  hashedBlocks = 0;
}

/// Whether two paths to one file lead to the same name in the same folder.
bool isSameEntry(const std::string &first, const std::string &second) {
  using llvm::sys::path::filename;
  using llvm::sys::path::parent_path;
  llvm::SmallString<256> one;
  llvm::SmallString<256> other;
  if (llvm::sys::fs::real_path(first, one) || llvm::sys::fs::real_path(second, other))
    return true;
  // The file system may ignore case, and a folder may be mounted twice.
  return filename(one).equals_insensitive(filename(other)) &&
         llvm::sys::fs::equivalent(parent_path(one), parent_path(other));
}

void refuseInputAt(const std::string &output, bool countsHardLinks) {
  struct stat status;
  if (stat(output.c_str(), &status) != 0)
    return;
  std::scoped_lock lock(mutex);
  for (const Input *input = byIdentity.lookup(identityOf(status)); input; input = input->sameFile)
    // The number of a file that is gone may have been given to another.
    if (llvm::sys::fs::equivalent(input->path, output) &&
        (countsHardLinks || status.st_nlink == 1 || isSameEntry(input->path, output)))
      fail("cannot write '" + output + "': it is the input '" + input->path + "'");
}

} // namespace

void watchInput(const std::string &path, int descriptor, Bytes mapping) {
  struct stat status;
  if ((descriptor < 0 ? stat(path.c_str(), &status) : fstat(descriptor, &status)) != 0 ||
      !S_ISREG(status.st_mode) || isScratch(path))
    return;
  auto input = std::make_unique<Input>(Input{path, status, mapping});
  uint64_t total = blocksIn(status);
  Descriptor opened(descriptor < 0 ? openToHash(path.c_str()) : -1);
  int file = descriptor < 0 ? int(opened) : descriptor;
  bool samples =
      total > sampledBlocks && hashedBlocks + total > blockAllowance && isLinkInput(file);
  input->hashedCount = samples ? sampledBlocks : total;
  hashedBlocks += input->hashedCount;
  input->hash = hashBlocks(file, input->hashedCount, total);
  // Our read may have moved the access time, which hasOtherBytes() needs for a sampled file.
  if (samples && stat(path.c_str(), &status) == 0)
    input->status.st_atim = status.st_atim;

  std::scoped_lock lock(mutex);
  if (!newest)
    setCrashExplainer(explainCrash);
  input->previous = newest;
  input->sameFile = std::exchange(byIdentity[identityOf(status)], input.get());
  newest = input.release();
}

std::string describeFailure(const std::exception &failure) {
  std::string change = describeChangedInput();
  return change.empty() ? failure.what() : change;
}

void checkInputsUnchanged() {
  std::scoped_lock lock(mutex);
  if (std::string change = describeChangedInput(); !change.empty())
    fail(change);
  markAllChecked();
}

void stopCheckingInputs() {
  std::scoped_lock lock(mutex);
  markAllChecked();
}

void forgetInputs() {
  std::scoped_lock lock(mutex);
  markAllChecked();
  byIdentity.shrink_and_clear();
}

void allowReplacing(const std::string &path) {
  struct stat status;
  std::scoped_lock lock(mutex);
  if (stat(path.c_str(), &status) == 0)
    if (const Input *&input = byIdentity[identityOf(status)])
      input = input->sameFile;
}

void checkStillThere(const std::string &path) {
  struct stat now;
  std::scoped_lock lock(mutex);
  auto find = [&] {
    return stat(path.c_str(), &now) == 0 ? byIdentity.lookup(identityOf(now)) : nullptr;
  };
  // A write through a mapping may move no time, so the bytes are always compared. That takes a
  // while, so the times are read again afterwards. A sample clears no file whose times have moved.
  const Input *input = find();
  Descriptor file(input ? checkCall(openToHash(path.c_str()), "cannot read '" + path + "'") : -1);
  if (!input || (input->hash && input->hasOtherHash(file)) || find() != input ||
      (input->isSampled() ? now.st_ctim != input->status.st_ctim
                          : input->hasOtherBytes(path.c_str(), now)))
    fail("'" + path + hasChangedText);
}

void refuseIfInput(const std::string &output) { refuseInputAt(output, false); }

void refuseIfLinkedToInput(const std::string &output) { refuseInputAt(output, true); }

} // namespace dsymkit
