// Tables that lead from an address to a unit: .debug_aranges, and a part of .gdb_index.
#pragma once

#include "contents/UnitContext.h"

namespace dsymkit::verify {

/// Which code belongs to which unit. A skeleton stands for its split unit.
class CodeOwners {
public:
  CodeOwners() = default;
  /// `facts` is parallel to `units`.
  CodeOwners(std::span<const Unit *const> units, std::span<const UnitFacts> facts);

  /// The code of a unit's functions.
  const AddressSet &functionsOf(const Unit &unit) const;
  /// Whether an address is in a function, and `unit` has no claim to it.
  bool belongsElsewhere(uint64_t address, const Unit &unit) const;

  AddressSet functionCode; // of all units

private:
  struct Claims {
    AddressSet functions;
    AddressSet ranges;
  };
  std::unordered_map<const Unit *, Claims> claims;
};

void checkAranges(const Image &program, const DebugInfo &debugInfo, const CodeOwners &owners,
                  Findings &findings);

} // namespace dsymkit::verify
