// Pairs the stripped programs among the inputs with their debug files, as debuggers do: by UUID or
// build id, and by the name and checksum in a debug link.
#pragma once

#include "input/Container.h"
#include "support/Findings.h"

#include <set>
#include <span>

namespace dsymkit::verify {

class Pairing {
public:
  struct Match {
    std::string debugFile = {}; // empty if there is none
    std::string whyStale = {};  // empty if a debugger would load it
    bool isUnreadable = false;
  };

  /// For crash reports, a debug file that no program uses is taken to be meant for a program of its
  /// name, wherever it is. A debugger looks only in some places.
  explicit Pairing(Audience audience) : audience(audience) {}

  void add(const std::string &path, std::span<const Slice> slices);
  /// Adds a file that is too damaged to tell its id.
  void addUnreadable(const std::string &path);
  /// Call once, after every input is added.
  void pair();

  /// Null unless the slice is a program without DWARF.
  const Match *matchOf(const std::string &path, const std::string &arch) const;
  /// The programs whose debug file this is.
  std::span<const std::string> programsOf(const std::string &debugFile) const;
  /// Whether this is some program's match, stale or not. An unreadable file has no `arch`.
  bool isMatched(const std::string &path, const std::string &arch) const {
    return matched.contains({path, arch});
  }
  /// Whether a file is in the dSYMs folder of an Xcode archive whose products are among the inputs.
  bool isInWholeArchive(const std::string &path) const;

  /// Why the shared file that a file names cannot be used. Empty if it can.
  std::string whySharedFileIsMissing(const std::string &path, const SharedLink &link) const;

private:
  struct File {
    std::string path;
    std::string arch;
    std::string id;
    std::optional<DebugLink> link;
    bool hasDwarf = false;
  };

  /// The debug files of one name and architecture. A folder of many builds may have thousands.
  struct Namesakes {
    std::map<std::string, File> byFolder;
    std::map<std::string, File> byFolderOfBundle;
    std::map<uint32_t, const File *> byChecksum; // filled when first needed
    /// Of those that no program uses: the first, and the first in each folder of bundles.
    const File *unused = nullptr;
    std::map<std::string, const File *> unusedByFolderOfBundle;
  };

  Match match(const File &program);
  Match matchById(const File &program);
  Match matchUnused(const File &program);
  void findUnused();
  void record(const File &program, const Match &found);
  const File *findByChecksum(Namesakes &files, uint32_t checksum);
  static const File *findBeside(const Namesakes &files, const File &program);
  static Match staleMatch(const File &program, const File &debugFile);
  uint32_t checksumOnce(const File &file);
  std::string checkLink(const File &program, const File &candidate);

  using NameAndArch = std::pair<std::string, std::string>;

  Audience audience;
  std::vector<File> programs;
  /// Of the files with one id, the best under each name by which a debug link reaches it.
  std::map<NameAndArch, std::map<std::string, File>> debugFilesById;
  std::map<NameAndArch, Namesakes> debugFilesByName;
  std::map<std::string, std::string> unreadableByName;
  std::set<std::string> ids;
  std::set<std::string> wholeArchives;
  std::map<std::string, uint32_t> checksums;
  std::map<NameAndArch, Match> matches;
  std::set<NameAndArch> matched;
  std::map<std::string, std::vector<std::string>> programsOfDebugFile;
};

/// Whether a debugger reaches this file through the link, and so compares its checksum.
bool isReachedThrough(const DebugLink &link, const std::string &debugFile);

std::string describeChecksumMismatch(const std::string &program, const DebugLink &link,
                                     const std::string &debugFile, uint32_t checksum);

} // namespace dsymkit::verify
