#pragma once

#include "macho/DsymLayout.h"

#include <memory>
#include <string>
#include <vector>

namespace dsymkit {

/// The files of a dSYM bundle, or the one of a flat dSYM.
///
/// A whole new Contents folder is built beside the bundle. The old one's other files, such as
/// debugger scripts, are hard-linked into it, and then the two folders trade places in one step.
/// So however the process ends, the bundle is the old one or the new one.
class BundleOutput {
public:
  /// A flat `target` is the DWARF file itself, or `-` for standard output. In place, the new files
  /// replace the inputs that they are made from.
  BundleOutput(const std::string &target, bool isFlat, bool isInPlace = false);

  /// The Mach-O file for the binary that has this file name. It stays open until the next is
  /// staged.
  const StagedFile &stageDwarf(StringRef binaryName);

  // A flat dSYM ignores these two. In a bundle they mean that the dSYM is made anew, so what an
  // earlier link wrote for the same binary goes.

  /// A file under Contents/, in place of any that was added under that path.
  void add(const std::string &path, llvm::function_ref<void(const StagedFile &)> write);
  /// Copies all of another bundle but the files that were staged.
  void addOtherFilesOf(const std::string &bundle);

  /// A new version of one file under Contents/, which outdates no other.
  void update(const std::string &path, llvm::function_ref<void(const StagedFile &)> write) {
    addFile("/" + path, write);
  }
  /// Neither copies nor keeps this file or folder under Contents/.
  void leaveOut(const std::string &path) { leftOut.insert("/" + path); }
  /// Whether that holds for `path`, which starts with a slash, or for a folder above it.
  bool isLeftOut(StringRef path) const;

  /// Throws, and changes nothing, if an input has changed or would be replaced.
  void commit();
  /// Throws what the commit of a flat file would, ahead of time.
  void checkFlatTarget() const { dwarf.staged->checkTarget(); }

  /// A commit visits every file of the old bundle, so one for each of many binaries would be
  /// quadratic. While `work` runs, commits to the bundle `target` only gather their files. One real
  /// commit follows, also if `work` throws.
  static void commitTogether(const std::string &target, llvm::function_ref<void()> work);

  /// Makes the bundle `copy` of the files that a link of this binary would leave in `bundle`.
  /// Without a name, that is all of them.
  static void copyLastingFiles(const std::string &bundle, StringRef binaryName,
                               const std::string &copy);

private:
  // Below, each `path` is relative to Contents, and starts with a slash.
  struct OpenFile {
    std::string path;
    std::unique_ptr<StagedFile> staged;
  };

  struct NewFile {
    std::string path;
    bool hasPermissions = false;
    /// What it is the new version of.
    std::optional<llvm::sys::fs::file_status> original{};
  };

  void addFile(const std::string &path, llvm::function_ref<void(const StagedFile &)> write);
  OpenFile stage(const std::string &path) const;
  void finish(OpenFile file);
  bool passesThroughLink(StringRef path) const;
  void copyEntry(const std::string &source, const std::string &path);
  bool isOutdated(StringRef path) const;
  void keepFilesOf(const std::string &source, bool mayShare);
  void keepEntry(const std::string &source, const std::string &path, bool mayShare);
  void takeFilesOf(BundleOutput &other);
  bool createBundle();
  void prepareReplacement(const NewFile &file) const;
  void replaceContents();
  void exchangeContents();
  void moveFileByFile();

  std::string target;
  bool isFlat;
  FileRole role;
  std::string action;
  /// With symbolic links followed.
  std::string bundle, contents;
  std::optional<ScratchFolder> staging;
  std::string newContents;

  OpenFile dwarf;
  std::vector<NewFile> newFiles;
  /// Files that are behind a symbolic link in the old bundle. They are replaced where they are.
  std::vector<std::unique_ptr<StagedFile>> linkedFiles;

  llvm::StringSet<> binaryNames, stagedPaths, leftOut;
  bool isMadeAnew = false;
  bool holdsOtherBinaries = false;
  std::vector<std::string> outdated;
};

} // namespace dsymkit
