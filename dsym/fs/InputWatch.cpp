#include "fs/InputWatch.h"

#include "fs/Cleanup.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/FileSystem.h"

#include <atomic>
#include <mutex>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

namespace dsymkit {
namespace {

constexpr StringRef hasChangedText = "' changed while it was being read";

using Identity = std::pair<uint64_t, uint64_t>;

Identity identityOf(const struct stat &status) { return {status.st_dev, status.st_ino}; }

bool operator==(timespec a, timespec b) { return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec; }

struct Input {
  std::string path;
  struct stat status;
  Bytes mapping;
  const Input *previous;

  bool hasChanged() const {
    struct stat now;
    if (stat(path.c_str(), &now) != 0)
      return errno == ENOENT || errno == ENOTDIR;
    // A writer can put the modification time back, but not the change time. That also moves for a
    // new hard link or mode, which do no harm.
    bool isExplained = now.st_nlink != status.st_nlink || now.st_mode != status.st_mode;
    return identityOf(now) != identityOf(status) || now.st_size != status.st_size ||
           now.st_mtim != status.st_mtim || (now.st_ctim != status.st_ctim && !isExplained);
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

} // namespace

void watchInput(const std::string &path, int descriptor, Bytes mapping) {
  struct stat status;
  if ((descriptor < 0 ? stat(path.c_str(), &status) : fstat(descriptor, &status)) != 0 ||
      !S_ISREG(status.st_mode) || isScratch(path))
    return;
  std::scoped_lock lock(mutex);
  if (!newest)
    setCrashExplainer(explainCrash);
  newest = new Input{path, status, mapping, newest};
  byIdentity[identityOf(status)] = newest;
}

static std::string describeChangedInput() {
  const Input *changed = findUnchecked(newest, std::mem_fn(&Input::hasChanged));
  return changed ? ("'" + changed->path + hasChangedText).str() : "";
}

std::string describeFailure(const std::exception &failure) {
  std::string change = describeChangedInput();
  return change.empty() ? failure.what() : change;
}

void checkInputsUnchanged() {
  std::scoped_lock lock(mutex);
  if (std::string change = describeChangedInput(); !change.empty())
    fail(change);
  newestChecked = newest.load();
}

void refuseIfInput(const std::string &output) {
  struct stat status;
  if (stat(output.c_str(), &status) != 0)
    return;
  std::scoped_lock lock(mutex);
  const Input *input = byIdentity.lookup(identityOf(status));
  // The number of a file that is gone may have been given to another.
  if (input && llvm::sys::fs::equivalent(input->path, output))
    fail("cannot write '" + output + "': it is the input '" + input->path + "'");
}

} // namespace dsymkit
