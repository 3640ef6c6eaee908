// What the scan of a unit notes for .gdb_index. Names are left for later, because a definition
// takes its scope from its declaration, which may be further on or in another unit.
#pragma once

#include "dwarf/Lists.h"

#include <vector>

namespace dsymkit {

/// What a DIE's children need to know about it.
struct GdbScope {
  /// The innermost namespace, named type, or in Fortran module or procedure, or 0, where no DIE can
  /// be.
  InputOffset die{0};
  /// Inside a function, gdb looks up only other functions.
  bool isLocal = false;
};

class GdbScan {
public:
  /// Takes each DIE but the root after its parent, whose result is `parent`.
  GdbScope add(const Die &die, InputOffset offset, GdbScope parent);

  /// The innermost namespace or named type around the DIE at `offset`, if there is one.
  std::optional<InputOffset> scopeOf(InputOffset offset) const;

  /// The DIEs that gdb makes a symbol of, if they have a name.
  std::vector<InputOffset> symbols;
  /// The root DIEs of the partial units that this one imports.
  std::vector<InputOffset> imports;

private:
  /// From `start` on, DIEs are in `scope`.
  struct ScopeChange {
    InputOffset start, scope;
  };
  std::vector<ScopeChange> changes;
};

} // namespace dsymkit
