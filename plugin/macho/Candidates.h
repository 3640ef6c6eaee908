#pragma once

#include "core/ColdBlocks.h"
#include "ir/Remarks.h"

namespace llvm {
class BasicBlock;
}

namespace dsymkit::plugin {

/// A cold region that could become a function. Control enters at its first block.
struct Candidate {
  llvm::SmallVector<llvm::BasicBlock *> blocks;
  PartSummary summary;
};

/// Remarks on the cold code that is in no candidate.
std::vector<Candidate> findCandidates(llvm::Function &function, Evidence evidence,
                                      const Settings &settings);

} // namespace dsymkit::plugin
