#include "select/Pieces.h"

namespace dsymkit {

UnitGraph *UnitGraph::siblingAt(InputOffset offset) const {
  auto sibling = llvm::partition_point(
      siblings, [&](const UnitGraph &other) { return other.input->end <= offset; });
  return sibling != siblings.end() && sibling->input->contains(offset) ? &*sibling : nullptr;
}

void UnitGraph::warn(StringRef cause, StringRef consequence) {
  if (llvm::none_of(warnings, [&](StringRef warning) { return warning.ends_with(consequence); }))
    warnings.push_back((cause + "; " + consequence).str());
}

void UnitGraph::forgetPieces() {
  pieces = {};
  bins = {};
}

} // namespace dsymkit
