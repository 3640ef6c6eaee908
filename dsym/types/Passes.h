#pragma once

#include "types/Sources.h"

namespace dsymkit {

/// Gives some more sources, or none once there are no more. See addSources().
using NextSources = llvm::function_ref<std::vector<Source *>()>;

/// Every pass that decides which DIEs are kept, and where each goes.
LinkGraph selectDies(const Workers &workers, NextSources nextSources, const InputOptions &options,
                     Diagnostics &diagnostics);

} // namespace dsymkit
