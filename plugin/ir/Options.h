#pragma once

#include "core/Settings.h"

namespace dsymkit::plugin {

/// The defaults, overridden by `-mllvm -dsymkit-...`.
llvm::Expected<Settings> settingsOfThisProcess();

} // namespace dsymkit::plugin
