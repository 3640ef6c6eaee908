// Pairs the stripped programs among the inputs with their debug files, as debuggers do: by UUID or
// build id, and by the name and checksum in a debug link.
#pragma once

#include "input/Container.h"

#include <span>

namespace dsymkit::verify {

class Pairing {
public:
  struct Match {
    std::string debugFile; // empty if there is none
    std::string whyStale;  // empty if a debugger would load it
  };

  void add(const std::string &path, std::span<const Slice> slices);
  /// Call once, after every input is added.
  void pair();

  /// Null unless the slice is a program without DWARF.
  const Match *matchOf(const std::string &path, const std::string &arch) const;
  /// The programs whose debug file this is.
  std::span<const std::string> programsOf(const std::string &debugFile) const;

private:
  struct File {
    std::string path;
    std::string arch;
    std::string id;
    std::optional<DebugLink> link;
  };

  /// The debug files of one name and architecture. A folder of many builds may have thousands.
  struct Namesakes {
    std::map<std::string, File> byFolder;
    std::map<std::string, File> byFolderOfBundle;
    std::map<uint32_t, const File *> byChecksum; // filled when first needed
  };

  Match match(const File &program);
  Match matchById(const File &program);
  const File *findByChecksum(Namesakes &files, uint32_t checksum);
  static const File *findBeside(const Namesakes &files, const File &program);
  uint32_t checksumOnce(const File &file);
  std::string checkLink(const File &program, const File &candidate);

  using NameAndArch = std::pair<std::string, std::string>;

  std::vector<File> programs;
  /// Of the files with one id, the first under each name by which a debug link reaches it.
  std::map<NameAndArch, std::map<std::string, File>> debugFilesById;
  std::map<NameAndArch, Namesakes> debugFilesByName;
  std::map<std::string, uint32_t> checksums;
  std::map<NameAndArch, Match> matches;
  std::map<std::string, std::vector<std::string>> programsOfDebugFile;
};

/// Whether a debugger reaches this file through the link, and so compares its checksum.
bool isReachedThrough(const DebugLink &link, const std::string &debugFile);

std::string describeChecksumMismatch(const std::string &program, const DebugLink &link,
                                     const std::string &debugFile, uint32_t checksum);

} // namespace dsymkit::verify
