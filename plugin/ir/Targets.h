#pragma once

#include "llvm/TargetParser/Triple.h"

namespace dsymkit::plugin {

inline bool isSupported(const llvm::Triple &triple) {
  return (triple.isOSBinFormatELF() || triple.isOSBinFormatMachO()) &&
         (triple.getArch() == llvm::Triple::x86_64 || triple.getArch() == llvm::Triple::aarch64);
}

} // namespace dsymkit::plugin
