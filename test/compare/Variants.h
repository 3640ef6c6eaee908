#pragma once

#include "compare/TypeParts.h"

// Both are by qualified name, and cover the named classes and enumerations outside functions.

llvm::StringMap<size_t> countDefinitions(llvm::DWARFContext &context);

/// How many of the definitions some walk can tell apart.
llvm::StringMap<size_t> countVariants(llvm::DWARFContext &context);
