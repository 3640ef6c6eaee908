#pragma once

#include "cli/LinkOptions.h"

namespace dsymkit {

/// Where the dSYM for an argument goes.
std::string outputFor(const std::string &argument, const LinkOptions &options);

std::string timeTracePath(const LinkOptions &options);

/// Makes the dSYM for one argument: on our engine, through dsymutil, or from an earlier dSYM.
void makeDsym(const Workers &workers, const std::string &argument, const LinkOptions &options,
              Diagnostics &diagnostics);

} // namespace dsymkit
