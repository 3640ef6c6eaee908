#pragma once

#include "live/Pieces.h"

namespace dsymkit {

/// A DIE, with the unit that can say what became of the types that it refers to.
struct DieInUnit {
  UnitGraph *unit;
  InputOffset offset;

  Die die() const { return unit->input->dieAt(offset); }
};

/// In words, the first place at which two definitions of one name differ. Empty if their
/// members agree.
std::string describeDifference(DieInUnit first, DieInUnit second);

/// Whether two definitions of one name break the one-definition rule.
struct OdrViolation {
  bool isDirect = false;
  /// Otherwise they break it only if one of these types does, of which each has its own variant.
  std::vector<Slot> through;
};

/// Where a type is declared is no violation, nor is the way that a compiler records its layout.
OdrViolation findOdrViolation(DieInUnit first, DieInUnit second);

} // namespace dsymkit
