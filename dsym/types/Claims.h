// A node that is keyed by its name says nothing of its contents in that key. Its claim does.
//
// The claim of a class is a hash of its layout: its size, place, template arguments, bases, fields
// and virtual methods, with the canonical keys of their types. Nested types, static members and
// other methods are left out, because each unit has only those that it used. They are pieces of
// their own.
#pragma once

#include "types/Keys.h"

namespace dsymkit {

class ClaimMaker {
public:
  ClaimMaker(FileHashes &files, Keyer &keyer) : hasher(files), keyer(keyer) {}

  /// Appends the claim of the unit's last piece, and the references that went into it.
  void addClaim(NodeRef node, UnitGraph &graph);

private:
  void hashContents(NodeRef node, Claim &claim, UnitGraph &graph);
  void addTargets(NodeRef from, UnitGraph &graph);
  uint64_t hashOfType(NodeRef node);
  void hashCallableMethods(NodeRef node, Claim &claim);

  DieHasher hasher;
  Keyer &keyer;
};

bool isTemplateInstance(const Die &method);

/// False for a member template's instance and for an implicit member, which a debugger's
/// expressions cannot name.
bool isCallableByName(const Die &method);

} // namespace dsymkit
