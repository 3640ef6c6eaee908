// The tasks that take a folder of many programs or dSYMs. Each goes on after one of those fails,
// and then returns false.
#pragma once

#include "cli/LinkOptions.h"

namespace dsymkit {

/// Updates each dSYM bundle under a folder.
bool updateFolder(const Workers &workers, const std::string &folder, const LinkOptions &options,
                  LinkDiagnostics &diagnostics);

/// Writes the dSYMs that an .xcarchive lacks, and prints what it did. It changes none that is
/// there.
bool completeArchive(const Workers &workers, const std::string &archive, const LinkOptions &options,
                     LinkDiagnostics &diagnostics);

} // namespace dsymkit
