#include "macho/Bundle.h"

#include "support/Error.h"
#include "support/MappedFile.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

#include <sys/file.h>
#include <unistd.h>

namespace dsymkit {
namespace fs = llvm::sys::fs;
namespace {

constexpr StringRef dwarfFolder = "/Contents/Resources/DWARF";

void createFolderFor(StringRef file) {
  StringRef folder = llvm::sys::path::parent_path(file);
  if (!folder.empty())
    check(fs::create_directories(folder, true, fs::all_all), "cannot create '" + folder + "'");
}

/// Where to stage the files. It must be on the target's file system for a rename to be atomic.
std::string stagingNeighbour(const std::string &target, bool isFlat) {
  llvm::SmallString<256> path;
  if (target == "-") {
    llvm::sys::path::system_temp_directory(true, path);
    return (path + "/standard output").str();
  }
  if (fs::exists(target) && fs::is_directory(target) == isFlat)
    fail("cannot write '" + target + "': it is " + (isFlat ? "a folder" : "a file, not a bundle"));
  createFolderFor(target);
  if (isFlat || fs::real_path(target, path))
    return target;
  fs::UniqueID inside;
  fs::UniqueID outside;
  StringRef parent = llvm::sys::path::parent_path(path);
  bool canStageOutside = fs::can_write(parent) && !fs::getUniqueID(path, inside) &&
                         !fs::getUniqueID(parent, outside) &&
                         inside.getDevice() == outside.getDevice();
  return canStageOutside ? std::string(path) : target + "/Contents";
}

/// Devices and pipes, such as /dev/null, are written to. A rename would replace them.
bool isStream(const std::string &target) {
  bool isOther = false;
  return target == "-" || (!fs::is_other(target, isOther) && isOther);
}

void copyToStream(const std::string &from, const std::string &target) {
  std::error_code code;
  llvm::raw_fd_ostream stream(target, code, fs::OF_Append);
  check(code, "cannot write '" + target + "'");
  stream << asText(MappedFile(from).bytes());
  stream.flush();
  code = stream.error();
  stream.clear_error();
  check(code, "cannot write '" + target + "'");
}

} // namespace

std::string withoutTrailingSlashes(StringRef path) {
  return (path.rtrim('/').empty() ? path : path.rtrim('/')).str();
}

BundleOutput::BundleOutput(const std::string &path, bool isFlat)
    : target(withoutTrailingSlashes(path)), isFlat(isFlat),
      neighbour(stagingNeighbour(isFlat && isStream(target) ? "-" : target, isFlat)) {}

const StagedFile &BundleOutput::stageDwarf(StringRef binaryName) {
  std::string path = isFlat ? target : (target + dwarfFolder + "/" + binaryName).str();
  // Last in the list, so that a debugger that sees it also sees the files that go with it.
  return files.emplace_back(path, neighbour).file;
}

void BundleOutput::add(const std::string &path,
                       llvm::function_ref<void(const StagedFile &)> write) {
  if (!isFlat)
    write(files.emplace_front(target + "/Contents/" + path, neighbour).file);
}

void BundleOutput::addOtherFilesOf(const std::string &bundle) {
  std::string contents = bundle + "/Contents/";
  std::vector<std::string> dwarfFiles = dwarfFilesIn(bundle);
  std::error_code code;
  for (fs::recursive_directory_iterator entry(contents, code), end; !code && entry != end;
       entry.increment(code)) {
    const std::string &path = entry->path();
    if (fs::is_directory(path) || llvm::binary_search(dwarfFiles, path))
      continue;
    MappedFile file = withContext(path, [&] { return MappedFile(path); });
    add(path.substr(contents.size()), [&](const StagedFile &out) {
      out.writeLike(file.status(), [&] { out.write(0, file.bytes()); });
    });
  }
  check(code, "cannot read '" + contents + "'");
}

void BundleOutput::commit() {
  if (isFlat) {
    Staged &only = files.front();
    if (isStream(target))
      copyToStream(only.file.temporaryPath(), target);
    else
      only.file.commit(target);
    return;
  }

  for (const Staged &staged : files) {
    createFolderFor(staged.target);
    check(fs::access(llvm::sys::path::parent_path(staged.target), fs::AccessMode::Write),
          "cannot write '" + staged.target + "'");
  }
  // Two links to one bundle take turns, so that all its files come from one of them.
  int folder = -1;
  check(fs::openFileForRead(target, folder), "cannot open '" + target + "'");
  llvm::scope_exit unlock([&] { close(folder); });
  llvm::sys::RetryAfterSignal(-1, flock, folder, LOCK_EX);
  for (Staged &staged : files)
    staged.file.commit(staged.target);
}

std::vector<std::string> dwarfFilesIn(const std::string &bundle) {
  std::vector<std::string> files;
  std::error_code code;
  for (fs::directory_iterator entry(bundle + dwarfFolder, code), end; !code && entry != end;
       entry.increment(code))
    if (!llvm::sys::path::filename(entry->path()).starts_with("."))
      files.push_back(entry->path());
  if (code || files.empty())
    fail("'" + bundle + "' is not a dSYM bundle: it has no file in " + dwarfFolder.drop_front());
  llvm::sort(files);
  return files;
}

} // namespace dsymkit
