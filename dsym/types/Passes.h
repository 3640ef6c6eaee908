// selectDies() in Passes.cpp calls the passes in order. Each has a file, which opens with its
// method.
#pragma once

#include "types/Units.h"

namespace dsymkit {

/// Gives some more sources, or none once there are no more.
using NextSources = llvm::function_ref<std::vector<Source *>()>;

/// Every pass that decides which DIEs are kept, and where each goes.
LinkGraph selectDies(const Workers &workers, NextSources nextSources, const InputOptions &options,
                     Diagnostics &diagnostics);

enum class Mismatch : uint8_t { None, Reached, Own };

/// Mismatches.cpp. The result is by slot, and empty if there is no mismatch.
std::vector<Mismatch> findAffectedSlots(const Workers &workers, const LinkGraph &link);

/// Variants.cpp. Also frees the units' references, which nothing needs afterwards.
void separateVariants(const Workers &workers, std::span<const Mismatch> mismatches,
                      LinkGraph &link);

/// Aliases.cpp. Gives some typedefs the slot of one that stands in for them.
void resolveAliases(LinkGraph &link);

/// Methods.cpp. Gives method pieces their slots, and adds to the units' moved pieces and leading
/// methods.
void mergeMethods(const Workers &workers, const InputOptions &options, LinkGraph &link);

} // namespace dsymkit
