#include "input/Search.h"

#include "input/Container.h"
#include "support/Text.h"

#include <algorithm>
#include <filesystem>
#include <unordered_set>

namespace dsymkit::verify {

namespace fs = std::filesystem;

/// The Finder leaves these in any folder, and so do copies made through other file systems.
static bool isFinderMetadata(const fs::path &file) {
  return file.filename() == ".DS_Store" || file.filename().native().starts_with("._");
}

/// A file in a bundle's DWARF folder is an input whatever it holds, so a truncated one is reported.
static bool isBundledDwarf(const fs::path &file) {
  return file.parent_path().native().ends_with(dwarfFolderOfBundle) && !isFinderMetadata(file);
}

static void keepThoseInBundles(std::vector<std::string> &others,
                               const std::vector<std::string> &files) {
  std::unordered_set<std::string_view> bundles; // each with its final slash
  for (std::string_view file : files)
    if (isBundledDwarf(file))
      bundles.insert(file.substr(0, file.rfind('/') - dwarfFolderOfBundle.size()));
  std::erase_if(others, [&](std::string_view file) {
    for (size_t slash = file.find('/'); slash != file.npos; slash = file.find('/', slash + 1))
      if (bundles.contains(file.substr(0, slash + 1)))
        return false;
    return true;
  });
}

Inputs findInputs(const std::string &path) {
  Inputs inputs;
  try {
    if (!fs::is_directory(path))
      return {{path}, {}};
    // Links are not followed: they repeat files (libfoo.so.1) and can form loops.
    for (fs::recursive_directory_iterator entry(path), end; entry != end; ++entry) {
      if (entry->path().filename() == "__MACOSX") // unzip's copy of the tree, with its metadata
        entry.disable_recursion_pending();
      else if (!entry->is_regular_file())
        continue;
      else if (isBundledDwarf(*entry) ||
               (!entry->is_symlink() && looksLikeContainer(entry->path())))
        inputs.files.push_back(entry->path());
      else if (!entry->path().filename().native().starts_with("._"))
        inputs.resources.push_back(entry->path());
    }
  } catch (const fs::filesystem_error &error) {
    throw InputError("cannot search the directory: ", error.code().message());
  }
  if (inputs.files.empty())
    throw InputError("the directory holds no ELF or Mach-O file");
  keepThoseInBundles(inputs.resources, inputs.files);
  std::ranges::sort(inputs.files);
  std::ranges::sort(inputs.resources);
  return inputs;
}

} // namespace dsymkit::verify
