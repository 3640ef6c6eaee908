#pragma once

#include "dwarf/DebugInfo.h"

namespace dsymkit {

/// A string attribute, with the unit whose tables resolve it.
struct StringValue {
  const Unit *unit = nullptr;
  Value value;

  explicit operator bool() const { return unit; }
  StringRef text() const { return unit ? unit->string(value) : StringRef(); }
};

struct DieNames {
  StringValue name, linkageName;
};

/// A DIE's names: its own, or else those of its specification or abstract origin.
DieNames namesOf(const DebugInfo &info, Die die);

/// The end of a DIE's chain of specifications and abstract origins.
Die firstDeclarationOf(const DebugInfo &info, Die die);

} // namespace dsymkit
