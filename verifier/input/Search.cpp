#include "input/Search.h"

#include "input/Container.h"
#include "support/Text.h"

#include <algorithm>
#include <filesystem>

namespace dsymkit::verify {

namespace fs = std::filesystem;

/// A file in a bundle's DWARF folder is an input whatever it holds, so a truncated one is reported.
static bool isBundledDwarf(const fs::path &file) {
  return file.parent_path().native().ends_with(dwarfFolderOfBundle) &&
         !file.filename().native().starts_with('.');
}

std::vector<std::string> findInputs(const std::string &path) {
  std::vector<std::string> files;
  try {
    if (!fs::is_directory(path))
      return {path};
    // Links are not followed: they repeat files (libfoo.so.1) and can form loops.
    for (const fs::directory_entry &entry : fs::recursive_directory_iterator(path))
      if (entry.is_regular_file() &&
          (isBundledDwarf(entry) || (!entry.is_symlink() && looksLikeContainer(entry.path()))))
        files.push_back(entry.path());
  } catch (const fs::filesystem_error &error) {
    throw InputError("cannot search the directory: ", error.code().message());
  }
  if (files.empty())
    throw InputError("the directory holds no ELF or Mach-O file");
  std::sort(files.begin(), files.end());
  return files;
}

} // namespace dsymkit::verify
