// Each piece that other objects may also have gets a 128-bit key.
//
// A class or an enumeration is keyed by what it is called: its scope, its name and its template
// arguments. References use that key, which ends the cycles among classes. What it contains is
// hashed apart, so that two classes of one name are found to differ (see Conflicts.h).
//
// Methods come later (see Methods.h). Everything else is keyed by all its attributes and children.
// A type in a function or in an anonymous namespace has no key, and nor has anything whose key
// would depend on one.
#pragma once

#include "dwarf/DebugInfo.h"
#include "select/Pieces.h"
#include "support/Buffer.h"

namespace dsymkit {

struct KeyScratch {
  enum class State : uint8_t { Unvisited, Local, Keyed };
  struct Keys {
    Key spelled;
    /// With typedefs looked through. Units reach one template instance by different typedefs.
    Key canonical;
  };

  std::vector<State> states;
  llvm::SmallVector<Keys, 0> keys;
  /// What is being hashed. A nested key is built on top of its user's, and then taken off.
  Buffer text;
  std::vector<Key> sharedKeys;
  std::vector<PieceIndex> sharedPieces;
};

struct KeyInputs {
  const DebugInfo &info;
  const InputOptions &options;
  /// No two objects have the same.
  uint64_t objectNumber;
};

/// Gives the pieces their slots in `slots`, and lists the definitions among them.
void assignKeys(const KeyInputs &inputs, KeyScratch &scratch, KeyTable &slots, PieceGraph &graph);

} // namespace dsymkit
