#pragma once

#include "emit/Emit.h"
#include "index/Tables.h"
#include "macho/Companion.h"
#include "macho/DebugMap.h"
#include "source/Options.h"
#include "support/Diagnostics.h"
#include "types/Passes.h"

namespace dsymkit {

struct RemarkOptions {
  std::string prependPath;
  bool writesYaml = false;
  bool dropsThoseWithoutLocation = false;
};

/// A file or folder to copy into the bundle.
struct EmbeddedResource {
  std::string source;
  /// Under Contents/Resources/.
  std::string destination;
};

struct EngineOptions {
  InputOptions input;
  std::optional<Accelerator> accelerator;
  OffsetLimit limit;
  /// The program's file name, which some of the bundle's files repeat.
  std::string binaryName;
  /// How many slices the program has, of which this link makes one.
  size_t sliceCount = 1;
  /// A flat dSYM has no place for files other than the Mach-O file.
  bool makesBundleFiles = true;
  RemarkOptions remarks;
  std::vector<EmbeddedResource> resources;
  std::vector<std::string> typesToExplain;
  bool reportsOdr = false;
};

/// The bytes of .debug_info that an object has, and those that it gave to the dSYM.
struct Contribution {
  std::string path;
  uint64_t inputSize = 0;
  uint64_t outputSize = 0;
};

/// A file for the bundle, other than the Mach-O file.
struct BundleFile {
  /// Under Contents/.
  std::string path;
  Chunks contents;
};

struct LinkedSlice {
  uint64_t size = 0;
  std::vector<BundleFile> files;
  /// What --explain-type and --report-odr print.
  std::string typeReport;
  std::vector<Contribution> contributions;
};

/// The encoded shards, and all that they point into.
struct LinkedUnits {
  LinkGraph graph;
  std::unique_ptr<EmittedDwarf> emitted;
  std::string typeReport;
};

/// The passes that are the same for any file format. Their warnings go to the sources.
LinkedUnits linkUnits(const Workers &workers, NextSources nextSources, const EngineOptions &options,
                      Diagnostics &diagnostics);

class InputObjects;
class DwarfLayout;

/// The link of one architecture. Those of a universal binary are made at the same time, and then
/// written in turn, as each begins where the one before ends.
class SliceLink {
public:
  SliceLink(const Workers &workers, const DebugMap &map, const EngineOptions &options,
            Diagnostics &diagnostics);
  ~SliceLink();

  /// Reports the warnings, and writes the Mach-O file to `out`.
  LinkedSlice write(FileRegion out);

private:
  const Workers &workers;
  const DebugMap &map;
  const EngineOptions &options;
  Diagnostics &diagnostics;
  std::unique_ptr<InputObjects> objects;
  LinkedUnits units;
  std::unique_ptr<DwarfLayout> layout;
  std::vector<WholeSection> index;
};

} // namespace dsymkit
