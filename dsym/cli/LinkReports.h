// What dsymutil prints for -s, --dump-debug-map and --statistics, in the layouts that scripts
// parse.
#pragma once

#include "cli/LinkOptions.h"

namespace dsymkit {

void printSymbols(const std::string &path, const LinkOptions &options);

void printDebugMaps(const Workers &workers, const std::string &path, const LinkOptions &options,
                    Diagnostics &diagnostics);

void printStatistics(llvm::raw_ostream &out, std::vector<Contribution> contributions);

} // namespace dsymkit
