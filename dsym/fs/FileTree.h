// Steps for walking and copying a folder of files.
#pragma once

#include "fs/StagedFile.h"

#include "llvm/Support/Path.h"

#include <vector>

namespace dsymkit {

namespace fs = llvm::sys::fs;
using llvm::sys::path::filename;
using llvm::sys::path::parent_path;

/// `path` without the slashes that a shell's completion leaves after a folder.
std::string withoutTrailingSlashes(StringRef path);

/// With the folders above it. An empty path is the current folder.
void createFolder(StringRef folder, const Twine &action);

/// Of the link itself, for a symbolic link. A missing file is no error.
llvm::sys::fs::file_status statusOf(const std::string &path);

/// In order, without the scratch files of any run. A walk with this holds no folder open.
std::vector<std::string> namesIn(const std::string &folder);

/// With every symbolic link followed, or as it is if that leads nowhere.
std::string realPathOr(const std::string &path);

/// Whether a file can be renamed from one of these folders into the other.
bool areOnOneMount(StringRef first, StringRef second);

/// Whether two paths are spellings of one name, such as `app` and `./app`. A link is another name.
bool isSameName(const std::string &first, const std::string &second);

/// Whether a walk passes over this file or folder. unzip leaves a Mac's attributes in `__MACOSX`
/// and in files named `._*`, under the names of the files that they belong to.
bool isUnzipLeftover(StringRef name);

/// With its permissions and attributes.
void copyFile(const std::string &from, const StagedFile &to, Likeness likeness);

/// Copies a symbolic link or a pipe, and not what is behind it.
void copyNode(const std::string &from, const std::string &to);

} // namespace dsymkit
