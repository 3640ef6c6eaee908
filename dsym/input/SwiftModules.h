#pragma once

#include "macho/DebugMap.h"
#include "source/Options.h"
#include "support/Buffer.h"
#include "support/Diagnostics.h"

namespace dsymkit {

constexpr uint32_t swiftAstAlignmentLog2 = 5;

/// The contents of __swift_ast: the files that the debug map's N_AST entries name.
Buffer readSwiftModules(const DebugMap &map, const InputOptions &options, Diagnostics &diagnostics);

} // namespace dsymkit
