#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace dsymkit::verify {

constexpr std::string_view dwarfFolderOfBundle = "Contents/Resources/DWARF";

/// The files that a path on the command line stands for, sorted: the file itself, the contents
/// of a dSYM bundle, or every binary below a directory. Throws InputError if there are none.
std::vector<std::string> findInputs(const std::string &path);

} // namespace dsymkit::verify
