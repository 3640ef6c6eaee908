#include "cli/IndexSearch.h"

#include "elf/ElfFile.h"
#include "fs/MappedFile.h"
#include "macho/DsymLayout.h"

namespace dsymkit {
namespace fs = llvm::sys::fs;
namespace {

bool isElfToIndex(const std::string &path, const IndexOptions &options) try {
  MappedFile mapped(path);
  if (!isElf(mapped.bytes()))
    return false;
  ElfFile file(mapped.bytes());
  if (options.tool == Tool::Shrink || options.wantsIndex || options.wantsGdbIndex)
    return !file.isRelocatable() && file.hasContents(".debug_info");
  return llvm::any_of(file.sections(), std::mem_fn(&ElfSection::isDebugInfo));
} catch (const Error &) {
  return true; // The attempt to index it will say what is wrong.
}

} // namespace

std::vector<std::string> filesToIndex(const std::string &input, const IndexOptions &options) {
  if (!fs::is_directory(input) || isDsymBundle(input))
    return {input};
  if (options.output || options.package)
    fail("--output and --dwp take one file or dSYM, not a folder");
  bool appliesToBundles = (options.wantsIndex || options.tool == Tool::Shrink) &&
                          !options.wantsGdbIndex &&
                          options.compression.value_or(Compression::None) == Compression::None;
  std::vector<std::string> found;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(input, error, /*follow_symlinks=*/false), end;
       !error && entry != end; entry.increment(error)) {
    const std::string &path = entry->path();
    if (entry->type() == fs::file_type::directory_file && isDsymBundle(path)) {
      entry.no_push();
      if (appliesToBundles)
        found.push_back(path);
    } else if (entry->type() == fs::file_type::regular_file && isElfToIndex(path, options)) {
      found.push_back(path);
    }
  }
  check(error, "cannot search the folder");
  if (found.empty())
    fail("the folder has no file with debug info that these options apply to");
  llvm::sort(found);
  return found;
}

} // namespace dsymkit
