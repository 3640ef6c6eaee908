#include "bundle/Bundle.h"

#include "fs/HardLinks.h"
#include "fs/InputWatch.h"
#include "support/Platform.h"

#include "llvm/Support/Errno.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

namespace dsymkit {
namespace {

/// It must be on the same mount as `contents`. It is outside the bundle where it can be, so
/// that not even `kill -9` leaves anything in there.
std::string stagingFolderFor(const std::string &bundle, const std::string &contents) {
  if (!fs::exists(bundle))
    return parent_path(bundle).str();
  StringRef inside = parent_path(contents);
  StringRef outside = parent_path(inside);
  return (fs::can_write(outside) && areOnOneMount(inside, outside) ? outside : inside).str();
}

/// What commitTogether() has gathered.
struct GatheredCommits {
  std::string target;
  std::optional<BundleOutput> output;
};
GatheredCommits *gathered = nullptr;

} // namespace

BundleOutput::BundleOutput(const std::string &path, bool isFlat, bool isInPlace)
    : target(withoutTrailingSlashes(path)), isFlat(isFlat),
      role(isInPlace ? FileRole::InPlace : FileRole::Output),
      action("cannot write '" + target + "'") {
  createFolder(parent_path(target), "cannot create '" + parent_path(target) + "'");
  if (isFlat)
    return;
  if (fs::exists(target) && !fs::is_directory(target))
    fail(action + ": it is a file, not a bundle");
  bundle = realPathOr(withoutTrailingSlashes(followLinks(target)));
  contents = realPathOr(bundle + "/Contents");
  staging.emplace(stagingFolderFor(bundle, contents), action);
  newContents = staging->pathOf("new/Contents");
  createFolder(newContents, action);
}

const StagedFile &BundleOutput::stageDwarf(StringRef binaryName) {
  finish(std::move(dwarf));
  dwarf = isFlat ? OpenFile{"", std::make_unique<StagedFile>(target, "", role)}
                 : stage((dwarfFolder + "/" + binaryName).str());
  binaryNames.insert(binaryName);
  stagedPaths.insert(dwarf.path);
  return *dwarf.staged;
}

void BundleOutput::add(const std::string &path,
                       llvm::function_ref<void(const StagedFile &)> write) {
  if (isFlat)
    return;
  isMadeAnew = true;
  addFile("/" + path, write);
}

void BundleOutput::addOtherFilesOf(const std::string &source) {
  if (isFlat)
    return;
  isMadeAnew = true;
  copyEntry(realPathOr(source + "/Contents"), "");
}

void BundleOutput::addFile(const std::string &path,
                           llvm::function_ref<void(const StagedFile &)> write) {
  OpenFile file = stage(path);
  stagedPaths.insert(path);
  write(*file.staged);
  finish(std::move(file));
}

BundleOutput::OpenFile BundleOutput::stage(const std::string &path) const {
  std::string shown = target + "/Contents" + path;
  std::string place = passesThroughLink(path) ? shown : newContents + path;
  createFolder(parent_path(place), "cannot write '" + shown + "'");
  return {path, std::make_unique<StagedFile>(place, shown, role)};
}

/// Closes the file, so that a bundle of any size takes only a few descriptors.
void BundleOutput::finish(OpenFile file) {
  if (!file.staged)
    return;
  if (isScratch(file.staged->targetPath())) {
    file.staged->commit();
    newFiles.push_back({file.path, file.staged->hasPermissions(), file.staged->rewritten()});
  } else {
    file.staged->close();
    linkedFiles.push_back(std::move(file.staged));
  }
}

bool BundleOutput::passesThroughLink(StringRef path) const {
  for (; path.size() > 1; path = parent_path(path))
    if (fs::is_symlink_file(contents + path))
      return true;
  return false;
}

void BundleOutput::copyEntry(const std::string &source, const std::string &path) {
  std::string from = source + path;
  std::string to = newContents + path;
  if (stagedPaths.contains(path) || isLeftOut(path))
    return;
  fs::file_status status = statusOf(from);
  if (fs::is_symlink_file(status)) {
    // A link that leads out of the bundle might lead nowhere from the copy, so it is followed. One
    // to a folder above itself is not, because that would never end.
    std::string real = realPathOr(from) + "/";
    bool leadsOut = !StringRef(real).starts_with(source + "/") && fs::exists(from) &&
                    !StringRef(realPathOr(parent_path(from).str()) + "/").starts_with(real);
    if (leadsOut || fs::is_directory(to))
      check(fs::status(from, status), "cannot read '" + from + "'");
  }

  if (fs::is_regular_file(status))
    return addFile(path, [&](const StagedFile &out) { copyFile(from, out, Likeness::Copy); });
  if (fs::is_directory(status)) {
    if (!passesThroughLink(path))
      createFolder(to, action);
    std::vector<std::string> names = namesIn(from);
    for (const std::string &name : names)
      copyEntry(source, (path + "/").append(name));
    if (!names.empty() && !path.empty()) // it goes if all of its files were left out
      rmdir(to.c_str());
  } else if (!passesThroughLink(path)) {
    copyNode(from, to);
    newFiles.push_back({path, /*hasPermissions=*/true});
  }
}

/// Puts an entry of the old Contents folder, `source`, into the new one, unless it is replaced.
/// With `mayShare`, files are hard-linked, and every symbolic link stays, since we write through
/// those.
void BundleOutput::keepEntry(const std::string &source, const std::string &path, bool mayShare) {
  std::string from = source + path;
  std::string to = newContents + path;
  fs::file_status status = statusOf(from);
  fs::file_status replacement = statusOf(to);
  Likeness likeness = mayShare ? Likeness::Replacement : Likeness::Copy;
  if (fs::exists(replacement) && fs::is_directory(replacement) != fs::is_directory(status))
    fail("cannot write '" + target + "/Contents" + path + "': it is " +
         (fs::is_directory(status) ? "a folder" : "not a folder"));

  if (fs::is_directory(status)) {
    createFolder(to, action);
    std::vector<std::string> names = namesIn(from);
    for (const std::string &name : names)
      keepEntry(source, (path + "/").append(name), mayShare);
    // A folder goes with the last of its files.
    if (!fs::exists(replacement) && !names.empty() && rmdir(to.c_str()) == 0)
      return;
    copyPermissions(from, to, likeness, action);
    if (role == FileRole::InPlace)
      checkCall(flushFolder(to), action);
  } else if (fs::exists(replacement)) {
    return;
  } else if (isOutdated(path) && !(mayShare && fs::is_symlink_file(status))) {
    refuseIfInput(from);
    outdated.push_back(path);
  } else if (!fs::is_regular_file(status)) {
    copyNode(from, to);
  } else if (!mayShare || fs::create_hard_link(from, to)) {
    StagedFile copy(to, target + "/Contents" + path,
                    mayShare ? FileRole::OnlyCopy : FileRole::Output);
    copyFile(from, copy, likeness);
    copy.commit();
    allowReplacing(from); // the copy is meant to take its place
  }
}

bool BundleOutput::isLeftOut(StringRef path) const {
  for (; path.size() > 1; path = parent_path(path))
    if (leftOut.contains(path))
      return true;
  return false;
}

bool BundleOutput::isOutdated(StringRef path) const {
  return isLeftOut(path) || (isMadeAnew && isWrittenByLink(path, binaryNames, holdsOtherBinaries));
}

void BundleOutput::keepFilesOf(const std::string &source, bool mayShare) {
  holdsOtherBinaries = llvm::any_of(
      binaryNamesIn(source), [&](const std::string &name) { return !binaryNames.contains(name); });
  keepEntry(source, "", mayShare);
}

void BundleOutput::copyLastingFiles(const std::string &bundle, StringRef binaryName,
                                    const std::string &copy) {
  if (!fs::is_directory(bundle + "/Contents"))
    return;
  BundleOutput output(copy, /*isFlat=*/false);
  output.binaryNames.insert(binaryName);
  output.isMadeAnew = !binaryName.empty();
  output.keepFilesOf(realPathOr(bundle + "/Contents"), /*mayShare=*/false);
  output.commit();
}

void BundleOutput::commitTogether(const std::string &target, llvm::function_ref<void()> work) {
  GatheredCommits commits{withoutTrailingSlashes(target), std::nullopt};
  std::exception_ptr failure;
  try {
    gathered = &commits;
    work();
  } catch (const std::runtime_error &error) {
    // The inputs of the link that failed say nothing about those that were gathered.
    failure = std::make_exception_ptr(Error(describeFailure(error)));
    stopCheckingInputs();
  } catch (...) {
    failure = std::current_exception();
  }
  gathered = nullptr;
  if (commits.output)
    commits.output->commit();
  if (failure)
    std::rethrow_exception(failure);
}

void BundleOutput::takeFilesOf(BundleOutput &other) {
  checkInputsUnchanged();
  try {
    for (const NewFile &file : other.newFiles) {
      createFolder(parent_path(newContents + file.path), action);
      // A path that was added twice has moved already.
      if (fs::exists(statusOf(other.newContents + file.path)))
        check(fs::rename(other.newContents + file.path, newContents + file.path), action);
      newFiles.push_back(file);
    }
  } catch (...) {
    gathered->output.reset(); // it has only a part of this binary's files
    throw;
  }
  llvm::move(other.linkedFiles, std::back_inserter(linkedFiles));
  binaryNames.insert_range(other.binaryNames.keys());
  isMadeAnew |= other.isMadeAnew;
}

void BundleOutput::commit() {
  if (isFlat)
    return dwarf.staged->commit();
  finish(std::move(dwarf));
  if (gathered && gathered->target == target) {
    if (!gathered->output)
      gathered->output.emplace(target, /*isFlat=*/false);
    return gathered->output->takeFilesOf(*this);
  }
  if (!createBundle())
    replaceContents();
  for (const NewFile &file : newFiles)
    if (file.original)
      recordNewVersion(*file.original, contents + file.path);
  // Spotlight reads a bundle's UUID again only if the bundle's own time has changed.
  utimensat(AT_FDCWD, bundle.c_str(), nullptr, 0);
  staging.reset();
}

/// False if there is one already.
bool BundleOutput::createBundle() {
  if (fs::exists(bundle))
    return false;
  checkInputsUnchanged();
  SignalDelay delay;
  std::error_code code = fs::rename(parent_path(newContents), bundle);
  if (code != std::errc::directory_not_empty && code != std::errc::file_exists)
    check(code, action);
  return !code;
}

void BundleOutput::prepareReplacement(const NewFile &file) const {
  std::string shown = target + "/Contents" + file.path;
  std::string writing = "cannot write '" + shown + "'";
  if (StringRef folder = parent_path(shown); fs::exists(folder))
    check(fs::access(folder, fs::AccessMode::Write), writing);
  if (role == FileRole::InPlace && file.original)
    return checkStillThere(shown);
  if (!fs::is_regular_file(statusOf(shown)))
    return;
  if (role != FileRole::InPlace)
    refuseIfInput(shown);
  if (!file.hasPermissions)
    copyPermissions(shown, newContents + file.path, Likeness::Replacement, writing);
}

void BundleOutput::replaceContents() {
  // Two runs on one bundle take turns, so that neither drops what the other has added.
  Descriptor lock(checkCall(open(bundle.c_str(), O_RDONLY | O_CLOEXEC), action));
  llvm::sys::RetryAfterSignal(-1, flock, int(lock), LOCK_EX);
  checkInputsUnchanged();

  for (const NewFile &file : newFiles)
    prepareReplacement(file);
  for (const auto &file : linkedFiles)
    file->checkTarget();
  bool hasContents = fs::exists(statusOf(contents));
  if (hasContents)
    keepFilesOf(contents, /*mayShare=*/true);
  checkInputsUnchanged(); // a file that could not be hard-linked was read

  SignalDelay delay;
  for (const auto &file : linkedFiles)
    file->commit();
  if (hasContents)
    exchangeContents();
  else
    check(fs::rename(newContents, contents), action);
  // The exchange should reach the disk before the old files are removed. It is too late to fail.
  if (role == FileRole::InPlace)
    flushFolder(parent_path(contents).str());
}

void BundleOutput::exchangeContents() {
  if (exchangePaths(newContents.c_str(), contents.c_str()) == 0)
    return;
  if (!llvm::is_contained({EINVAL, ENOSYS, ENOTSUP, EXDEV}, errno))
    checkCall(-1, action);
  // This file system, such as NFS, has no exchange. For a moment the bundle is then empty.
  std::string oldContents = staging->pathOf("old");
  std::error_code code = fs::rename(contents, oldContents);
  if (code == std::errc::cross_device_link)
    return moveFileByFile();
  check(code, action);
  code = fs::rename(newContents, contents);
  if (code && fs::rename(oldContents, contents)) {
    staging->keep();
    fail(code, action + ", nor put back its Contents, which is now '" + oldContents + "'");
  }
  check(code, action);
}

/// The last resort, for a folder that cannot move at all, as in a container's image layer.
void BundleOutput::moveFileByFile() {
  for (const NewFile &file : newFiles) {
    createFolder(parent_path(contents + file.path), action);
    // A path that was added twice has moved already.
    if (fs::exists(statusOf(newContents + file.path)))
      check(fs::rename(newContents + file.path, contents + file.path), action);
  }
  for (const std::string &path : outdated)
    check(fs::remove(contents + path), action);
}

} // namespace dsymkit
