// What must not outlive the process: scratch files, and a program that it started.
//
// A fatal signal ends that program, removes those files, and then ends the process as it would have
// anyway. The handlers install themselves at the first need, and leave an ignored signal ignored.
// LLVM's would remove the files even then.
#pragma once

#include "support/Error.h"

#include <list>
#include <sys/types.h>

namespace dsymkit {

/// A path of the form `.dsymkit-*.tmp`. The file or folder that is there in the end is removed.
class ScratchPath {
public:
  /// `create` makes the file or folder, and returns -1 with errno if it cannot. `action` is how the
  /// error then starts.
  ScratchPath(StringRef folder, const Twine &action, llvm::function_ref<int(const char *)> create);
  ScratchPath(const ScratchPath &) = delete;
  ScratchPath &operator=(const ScratchPath &) = delete;
  ~ScratchPath();

  const std::string &path() const { return *entry; }
  /// Leaves it there after all.
  void keep();

private:
  std::list<std::string>::iterator entry;
};

/// Where scratch files go that have no target to stand beside.
std::string systemScratchFolder();

/// A private folder, which is removed with everything in it.
class ScratchFolder : public ScratchPath {
public:
  /// In the system's scratch folder.
  ScratchFolder();
  ScratchFolder(StringRef parent, const Twine &action);

  std::string pathOf(StringRef name) const { return (path() + "/" + name).str(); }
};

/// Whether `path` is a ScratchPath, or is spelled as one inside it.
bool isScratch(StringRef path);

/// While one exists, a signal from outside waits. For steps that must not be left half done.
class SignalDelay {
public:
  SignalDelay();
  SignalDelay(const SignalDelay &) = delete;
  SignalDelay &operator=(const SignalDelay &) = delete;
  ~SignalDelay();
};

/// Names the process group that a fatal signal must end too, or none with 0.
void setRunningGroup(pid_t group);

/// Returns once no process of the group can write a file any more. Safe in a signal handler.
void killProcessGroup(pid_t group);

/// Has `explain` called on a crash, with the address of a SIGBUS or else null. If it prints a cause
/// that is no fault of ours and returns true, the process exits as after any other error.
void setCrashExplainer(bool (*explain)(const void *address));

/// The exit status after such a crash. It is 1 unless this is called.
void setExplainedCrashStatus(int status);

} // namespace dsymkit
