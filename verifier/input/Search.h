#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace dsymkit::verify {

constexpr std::string_view dwarfFolderOfBundle = "Contents/Resources/DWARF";

struct Inputs {
  std::vector<std::string> files;
  /// The other files of dSYM bundles, such as property lists and Swift interfaces.
  std::vector<std::string> resources;
};

/// What a path on the command line stands for, sorted: the file itself, the contents of a dSYM
/// bundle, or every binary below a directory. Throws InputError if there are no files.
Inputs findInputs(const std::string &path);

} // namespace dsymkit::verify
