#pragma once

#include "cli/LinkOptions.h"

namespace dsymkit {

/// Where the dSYM for an argument goes.
std::string outputFor(const std::string &argument, const LinkOptions &options);

std::string timeTracePath(const LinkOptions &options);

/// Gets the path of a finished Mach-O file before it is put in place, and throws to prevent that.
using DwarfFileCheck = llvm::function_ref<void(const std::string &path)>;

/// Makes the dSYM for one argument: on our engine, through dsymutil, or from an earlier dSYM.
void makeDsym(const Workers &workers, const std::string &argument, const LinkOptions &options,
              LinkDiagnostics &diagnostics, DwarfFileCheck extraCheck = nullptr);

} // namespace dsymkit
