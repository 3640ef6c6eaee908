#include "cli/IndexSearch.h"

#include "elf/ElfFile.h"
#include "fs/InputWatch.h"
#include "fs/MappedFile.h"
#include "macho/DsymLayout.h"
#include "support/Unsupported.h"

#include "llvm/BinaryFormat/Magic.h"

namespace dsymkit {
namespace fs = llvm::sys::fs;
namespace {

/// It includes the kinds that will be refused, since each of those gets a note.
bool mayHaveDebugInfo(const std::string &path, const IndexOptions &options) try {
  MappedFile mapped(path);
  if (!isElf(mapped.bytes()))
    return isStaticArchive(mapped.bytes());
  ElfFile file(mapped.bytes());
  if (file.hasContents(".zdebug_info") || (options.splits && file.hasContents(".gnu_debuglink")))
    return true;
  if (options.tool == Tool::Shrink || options.wantsIndex || options.wantsGdbIndex)
    return file.hasContents(".debug_info");
  return llvm::any_of(file.sections(), std::mem_fn(&ElfSection::isDebugInfo));
} catch (const Unsupported &) {
  return false; // It has no sections at all.
} catch (const Error &) {
  return true; // The attempt to index it will say what is wrong.
}

bool appliesToBundles(const IndexOptions &options) {
  return (options.wantsIndex || options.tool == Tool::Shrink) && !options.wantsGdbIndex &&
         options.compression.value_or(Compression::None) == Compression::None;
}

/// `folder` ends in a slash.
void searchBelow(const std::string &folder, const IndexOptions &options,
                 std::vector<std::string> &found) {
  for (const std::string &name : namesIn(folder)) {
    if (isUnzipLeftover(name))
      continue;
    std::string path = folder + name;
    fs::file_status status = statusOf(path);
    if (fs::is_regular_file(status) && mayHaveDebugInfo(path, options))
      found.push_back(path);
    if (!fs::is_directory(status) || (options.output && fs::equivalent(path, *options.output)))
      continue;
    if (!isDsymBundle(path)) {
      searchBelow(path + "/", options, found);
    } else if (appliesToBundles(options)) {
      found.push_back(path);
      // No earlier output may replace these either.
      if (options.output)
        for (const std::string &binary : binaryNamesIn(path + "/Contents"))
          watchInput(dwarfFileOf(path, binary));
    }
  }
}

} // namespace

bool isStaticArchive(Bytes file) {
  return llvm::identify_magic(asText(file)) == llvm::file_magic::archive;
}

std::vector<IndexInput> inputsOf(const std::string &argument, const IndexOptions &options) {
  std::optional<std::string> output = options.output;
  if (output && *output != "-" && isSameName(argument, *output)) {
    if (options.keepsOnlyBacktraces)
      fail("--output names the input; to replace that with only its backtraces, give --in-place");
    output.reset();
  }
  if (!fs::is_directory(argument) || isDsymBundle(argument))
    return {{argument, output}};
  if (options.package)
    fail("--dwp takes one file, not a folder");
  if (output && (*output == "-" || (fs::exists(*output) && !fs::is_directory(*output))))
    fail("for a folder, --output must be a folder too");

  std::string folder = StringRef(argument).rtrim('/').str() + "/";
  std::vector<std::string> found;
  searchBelow(folder, options, found);
  if (found.empty() && !options.allowsNoDebugInfo)
    fail("the folder has no file with debug info that these options apply to");
  llvm::sort(found);
  std::vector<IndexInput> inputs;
  for (const std::string &path : found) {
    inputs.push_back({path, std::nullopt, /*wasFound=*/true});
    if (output)
      inputs.back().output =
          (StringRef(*output).rtrim('/') + "/" + path.substr(folder.size())).str();
  }
  return inputs;
}

} // namespace dsymkit
