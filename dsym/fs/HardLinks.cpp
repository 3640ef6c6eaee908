#include "fs/HardLinks.h"

#include <map>
#include <mutex>

namespace dsymkit {
namespace fs = llvm::sys::fs;
namespace {

/// The number of a file that is gone may be given to another, so the number alone is not enough.
using FileState = std::tuple<fs::UniqueID, uint64_t, llvm::sys::TimePoint<>>;

FileState stateOf(const fs::file_status &status) {
  return {status.getUniqueID(), status.getSize(), status.getLastModificationTime()};
}

struct NewVersion {
  std::string path;
  FileState state;
};

std::mutex versionsMutex;
std::map<FileState, NewVersion> newVersions;

} // namespace

void recordNewVersion(const fs::file_status &original, const std::string &path) {
  fs::file_status status;
  if (original.getLinkCount() < 2 || fs::status(path, status))
    return;
  std::scoped_lock lock(versionsMutex);
  newVersions[stateOf(original)] = {path, stateOf(status)};
}

std::optional<std::string> newVersionOf(const std::string &original) {
  std::scoped_lock lock(versionsMutex);
  fs::file_status status;
  if (newVersions.empty() || fs::status(original, status))
    return std::nullopt;
  auto found = newVersions.find(stateOf(status));
  if (found == newVersions.end() || fs::status(found->second.path, status) ||
      stateOf(status) != found->second.state)
    return std::nullopt;
  return found->second.path;
}

} // namespace dsymkit
