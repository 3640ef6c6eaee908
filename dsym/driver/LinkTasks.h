// What dsymkit-link can do with an argument.
#pragma once

#include "driver/Options.h"
#include "macho/DsymLayout.h"

#include <deque>

namespace dsymkit {

/// A file to link: a binary, or a debug map in YAML.
class LinkInput {
public:
  LinkInput(const std::string &path, const Options &options);

  /// One for each architecture that is wanted.
  std::vector<DebugMap> &maps() { return debugMaps; }

private:
  void readBinary(const std::string &path, const Options &options);
  void readYaml(const std::string &path, const Options &options);
  std::span<const MachOFile> open(const std::string &path);

  std::deque<MappedFile> files;
  std::deque<std::vector<MachOFile>> slices;
  std::deque<Binary> binaries;
  llvm::BumpPtrAllocator names;
  std::vector<DebugMap> debugMaps;
};

bool isWanted(Architecture architecture, const Options &options);

bool isXcodeArchive(const std::string &path);

/// The files that an argument stands for: itself, a bundle's executable, or a dSYM's DWARF files.
std::vector<std::string> filesOf(const std::string &argument);

/// Where the dSYM for an argument goes.
std::string outputFor(const std::string &argument, const Options &options);

std::string timeTracePath(const Options &options);

/// Gets the path of a finished Mach-O file before it is put in place, and throws to prevent that.
using DwarfFileCheck = llvm::function_ref<void(const std::string &path)>;

/// Makes the dSYM for one argument: on our engine, through dsymutil, or from an earlier dSYM.
void makeDsym(const JobContext &context, const std::string &argument,
              DwarfFileCheck extraCheck = nullptr);

// These two take a folder of many programs or dSYMs. Each goes on after one of those fails, and
// then returns false.

/// Updates each dSYM bundle under a folder.
bool updateFolder(const JobContext &context, const std::string &folder);
/// Writes the dSYMs that an .xcarchive lacks, and prints what it did. It changes none that is
/// there.
bool completeArchive(const JobContext &context, const std::string &archive);

/// `--compare`: links with this program and with dsymutil, and prints what each took and where the
/// results differ. Returns the exit status.
int compareWithDsymutil(const Options &options);

// What dsymutil prints for -s, --dump-debug-map and --statistics, in the layouts that scripts
// parse.
void printSymbols(const std::string &path, const Options &options);
void printDebugMaps(const JobContext &context, const std::string &path);
void printStatistics(llvm::raw_ostream &out, std::vector<Contribution> contributions);

} // namespace dsymkit
