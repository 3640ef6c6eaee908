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
  /// A flat `target` is the DWARF file itself, or `-` for standard output.
  BundleOutput(const std::string &target, bool isFlat);

  /// The Mach-O file for the binary that has this file name. It stays open until the next is
  /// staged.
  const StagedFile &stageDwarf(StringRef binaryName);

  // A flat dSYM ignores these two. In a bundle they mean that the dSYM is made anew, so what an
  // earlier link wrote for the same binary goes.

  /// A file under Contents/, in place of any that was added under that path.
  void add(const std::string &path, llvm::function_ref<void(const StagedFile &)> write);
  /// Copies all of another bundle but the Mach-O files that were staged.
  void addOtherFilesOf(const std::string &bundle);
  /// Neither copies nor keeps what is in this folder under Contents/.
  void leaveOut(const std::string &folder) { leftOut.push_back("/" + folder); }

  /// Throws, and changes nothing, if an input has changed or would be replaced.
  void commit();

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
    /// It is a new version of an input, or a copy of one, and already has that file's mode.
    bool hasOriginal = false;
  };

  void addFile(const std::string &path, llvm::function_ref<void(const StagedFile &)> write);
  OpenFile stage(const std::string &path) const;
  void finish(OpenFile file);
  bool passesThroughLink(StringRef path) const;
  void copyEntry(const std::string &source, const std::string &path);
  bool isOutdated(StringRef path) const;
  void keepFilesOf(const std::string &source, bool mayShare);
  void keepEntry(const std::string &source, const std::string &path, bool mayShare);
  bool createBundle();
  void replaceContents();
  void exchangeContents();
  void moveFileByFile();

  std::string target;
  bool isFlat;
  std::string action;
  /// With symbolic links followed.
  std::string bundle, contents;
  std::optional<ScratchFolder> staging;
  std::string newContents;

  OpenFile dwarf;
  std::vector<NewFile> newFiles;
  /// Files that are behind a symbolic link in the old bundle. They are replaced where they are.
  std::vector<std::unique_ptr<StagedFile>> linkedFiles;

  std::vector<std::string> binaryNames;
  bool isMadeAnew = false;
  bool holdsOtherBinaries = false;
  std::vector<std::string> outdated, leftOut;
};

} // namespace dsymkit
